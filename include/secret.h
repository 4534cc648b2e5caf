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
    const block_vector zero = {0, 0};
    volatile aliasing_vector *blocks = memory;
    size_t left = bytes / BLOCK_BYTES;

    /* Unrolled by hand, since gcc spends more instructions on the odd blocks than on the stores. */
    for (; left >= 4; left -= 4, blocks += 4) {
        blocks[0] = zero;
        blocks[1] = zero;
        blocks[2] = zero;
        blocks[3] = zero;
    }
    for (; left != 0; left--)
        *blocks++ = zero;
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
