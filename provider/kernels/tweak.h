/* XTS's tweaks, as little-endian numbers. Each is the one before times x. */
#ifndef FASTAES_KERNELS_TWEAK_H
#define FASTAES_KERNELS_TWEAK_H

#include "piece.h"
#include "secret.h"

/* So many bits, times the modulus, still fit in a word. */
enum { TWEAK_MOST_STEPS = 57 };

/* Times x^steps, modulo x^128 + x^7 + x^2 + x + 1. `steps` is at least 1. */
ALWAYS_INLINE struct piece tweak_step(struct piece tweak, size_t steps)
{
    uint64_t overflow = tweak.high >> (64 - steps);
    uint64_t reduction = steps == 1 ? secret_barrier(0 - overflow) & 0x87
                                    : overflow << 7 ^ overflow << 2 ^ overflow << 1 ^ overflow;

    return (struct piece){tweak.low << steps ^ reduction,
                          tweak.high << steps | tweak.low >> (64 - steps)};
}

/* The tweak that comes so many blocks after `first`. */
ALWAYS_INLINE struct piece tweak_after(const block *first, size_t blocks)
{
    struct piece tweak = piece_of(first->whole);

    for (; blocks > TWEAK_MOST_STEPS; blocks -= TWEAK_MOST_STEPS)
        tweak = tweak_step(tweak, TWEAK_MOST_STEPS);
    return blocks != 0 ? tweak_step(tweak, blocks) : tweak;
}

#endif
