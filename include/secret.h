/*
 * Wiping, copying and comparing secrets. libc's mem* functions would leave them in vector
 * registers, so every access here is volatile, which keeps the compiler from calling those.
 */
#ifndef FASTAES_SECRET_H
#define FASTAES_SECRET_H

#include "block.h"

typedef block_vector aliasing_vector __attribute__((may_alias));
typedef uint64_t aliasing_word __attribute__((may_alias));

/* `memory` is aligned to a block, and `bytes` is a whole number of blocks. */
static inline void secret_wipe(void *memory, size_t bytes)
{
    volatile aliasing_vector *blocks = memory;

#pragma GCC unroll 4
    for (size_t i = 0; i < bytes / BLOCK_BYTES; i++)
        blocks[i] = (block_vector){0, 0};
}

/* Aligned and sized as for secret_wipe. Copies by words to stay out of the vector registers. */
static inline void secret_copy(void *to, const void *from, size_t bytes)
{
    volatile aliasing_word *target = to;
    const volatile aliasing_word *source = from;

    for (size_t i = 0; i < bytes / sizeof *source; i++)
        target[i] = source[i];
}

/* Hides a value from the optimiser, which could otherwise turn masking into a branch. */
static inline uint64_t secret_barrier(uint64_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

#endif
