/*
 * What another process can learn of our use, by reading /proc/PID/mem. It finds the module's ELF
 * note (name "fastaes", type 1), whose descriptor is the record's distance from that descriptor, as
 * a signed 32-bit number. The record leads on to a page that forked workers share, so that their
 * use outlives them. Newer tools read older modules: fields may only be appended.
 */
#ifndef FASTAES_USAGE_H
#define FASTAES_USAGE_H

#include "kernel.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { USAGE_RECORD_VERSION = 2, USAGE_NAME_BYTES = 32, USAGE_MODES = 15, USAGE_LINE_BYTES = 64 };

struct usage_record {
    uint32_t version;
    _Atomic uint32_t was_keyed;            /* by this process, or its parent before the fork */
    _Atomic char kernel[USAGE_NAME_BYTES]; /* of the latest load; empty if no cipher is offered */
    _Atomic char ghash[USAGE_NAME_BYTES];
    char module_version[16];
    _Atomic uint64_t shared; /* the page's address, plus the number of providers that use it */
};

struct usage_counters {
    _Alignas(USAGE_LINE_BYTES) _Atomic uint64_t mode; /* its name as text; 0 while this is free */
    _Atomic uint64_t keys, bytes;
};

/* A worker with fewer rights can write here too, so no pointer or length is ever read from it. */
struct usage_page {
    _Atomic uint32_t was_keyed, is_counting;
    struct usage_counters modes[USAGE_MODES];
};

/*
 * Part of a cipher context that counts. An atomic addition on a line that all workers share would
 * cost a packet several per cent, so bytes gather here first.
 */
struct usage_meter {
    struct usage_counters *counters;
    uint32_t batch, room; /* how many bytes may gather, and how many of those have not yet */
};

extern struct usage_record fastaes_usage_record;

/* Each provider holds the page while it is loaded. Without memory, it gets one that no one sees. */
struct usage_page *usage_hold_page(bool is_counting);
void usage_release_page(struct usage_page *page);

void usage_note_kernel(const struct kernel *kernel);

/* Writes only once, so that threads never contend for the cache lines. */
static inline void usage_note_key(struct usage_page *page)
{
    if (atomic_load_explicit(&fastaes_usage_record.was_keyed, memory_order_relaxed) == 0) {
        atomic_store_explicit(&page->was_keyed, 1, memory_order_relaxed);
        atomic_store_explicit(&fastaes_usage_record.was_keyed, 1, memory_order_relaxed);
    }
}

void usage_start_meter(struct usage_meter *meter, struct usage_page *page, const char *mode);

/* Adds these bytes, and those that have gathered, to the counter. */
void usage_report(struct usage_meter *meter, size_t bytes);

static inline void usage_count_key(const struct usage_meter *meter)
{
    atomic_fetch_add_explicit(&meter->counters->keys, 1, memory_order_relaxed);
}

/* Returns false, having done nothing, if it is time for usage_report instead. */
static inline bool usage_hold_back(struct usage_meter *meter, size_t bytes)
{
    if (__builtin_expect(bytes > meter->room, false))
        return false;
    meter->room -= (uint32_t)bytes;
    return true;
}

#endif
