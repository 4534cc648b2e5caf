/*
 * The one process-wide record. It lets another process prove that fastaes is used, not just
 * loaded: it finds the module's ELF note (name "fastaes", type 1) in /proc/PID/mem, whose
 * descriptor is the record's distance from that descriptor, as a signed 32-bit number.
 */
#ifndef FASTAES_USAGE_H
#define FASTAES_USAGE_H

#include "kernel.h"

#include <stdatomic.h>

enum { USAGE_RECORD_VERSION = 1, USAGE_NAME_BYTES = 32 };

/* Newer tools read the records of older modules: fields may only be appended. */
struct usage_record {
    uint32_t version;
    _Atomic uint32_t was_keyed;
    _Atomic char kernel[USAGE_NAME_BYTES]; /* of the latest load; empty if no cipher is offered */
    _Atomic char ghash[USAGE_NAME_BYTES];
};

extern struct usage_record fastaes_usage_record;

void usage_note_kernel(const struct kernel *kernel);

/* Writes only once, so that threads never contend for the cache line. */
static inline void usage_note_key(void)
{
    if (atomic_load_explicit(&fastaes_usage_record.was_keyed, memory_order_relaxed) == 0)
        atomic_store_explicit(&fastaes_usage_record.was_keyed, 1, memory_order_relaxed);
}

#endif
