/*
 * Counts and times one call into libcrypto. But for a plug-in's first call, this takes no lock and
 * makes no system call but to read a clock, so it is safe after fork and in a sandbox.
 */
#ifndef FASTAES_PROFILE_CALL_H
#define FASTAES_PROFILE_CALL_H

#include "counts.h"
#include "originals.h"

struct call {
    const struct originals *original;
    struct tally *tally; /* NULL unless the call is to be counted */
    bool is_outermost, is_timed;
    int64_t bytes, nanoseconds;
};

/* Calls that libcrypto makes before call_return are part of this one, and are not counted again. */
struct call call_enter(const void *caller, unsigned major, int64_t bytes);
void call_return(struct call *call);

/* Finds the tally of the context's cipher, if it has one. */
void call_identify(struct call *call, const EVP_CIPHER_CTX *context);

/* These follow call_return and call_identify. */
void call_count(const struct call *call, enum row_index index);
void call_count_data(const struct call *call, const EVP_CIPHER_CTX *context);
void call_note(const struct call *call, enum event event, bool has_happened);

/* Starts the clock again, so that the time of an early call_identify is left out. */
void call_restart(struct call *call);

#endif
