/*
 * The file of counts that every profiled process maps, and Fastaes::Profile::Counts reads. It holds
 * names, lengths and times: never a key, an IV or any data.
 */
#ifndef FASTAES_PROFILE_COUNTS_H
#define FASTAES_PROFILE_COUNTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SLOTS = 64, STRIPES = 8, NAME_BYTES = 40 };

/* Class n has the lengths from 2^n to just under twice that, and the last has all above too. */
enum { SIZE_CLASSES = 21 };

enum row_index {
    ENCRYPT_ROWS = 0,
    DECRYPT_ROWS = SIZE_CLASSES,
    SET_UP_ROW = 2 * SIZE_CLASSES, /* a new cipher or key, and the end of a context */
    FRAMING_ROW,                   /* IVs, AAD, tags and padding */
    ROWS
};

enum event { NEW_KEY, NEW_CONTEXT, NEW_MESSAGE, EVENTS };

struct samples {
    _Atomic int64_t count, nanoseconds;
};

/* Slow samples are kept apart, since the scheduler may have interrupted them. */
struct row {
    _Atomic int64_t calls, bytes;
    struct samples brief, slow;
};

struct tally {
    _Atomic int64_t events[EVENTS];
    struct row rows[ROWS];
};

/* One cipher of one provider in one program. Contexts spread over the stripes, to contend less. */
struct slot {
    _Atomic uint64_t identity; /* a hash of the first three names; 0 while the slot is free */
    char program[NAME_BYTES], cipher[NAME_BYTES], provider[NAME_BYTES], openssl[NAME_BYTES];
    struct tally stripes[STRIPES];
};

struct counts {
    _Atomic int64_t programs;         /* that have loaded this library */
    _Atomic int64_t openssl_programs; /* those of them that started with OpenSSL 3 or later */
    _Atomic int64_t lost_calls;       /* for want of a free slot */
    struct slot slots[SLOTS];
};

/* Maps the file that FASTAES_PROFILE names. Without it, nothing is counted. */
void counts_open(bool has_openssl);

struct names {
    const char *cipher, *provider, *openssl;
};

/* Returns NULL if there is nowhere to count. */
struct tally *counts_find(const struct names *names, const void *context);

static inline void counts_add(_Atomic int64_t *counter, int64_t amount)
{
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

#endif
