/*
 * Sums of carry-less 64-bit products, from integer multiplications. This is constant-time only if
 * the CPU's multiplier is.
 *
 * A word that keeps only every fourth bit is a "comb". In the integer product of two combs, each
 * column's sum has four bits to itself, and the lowest is the carry-less result. Two levels of
 * Karatsuba multiply the four combs of one word by those of another in 9 products, not 16.
 */
#ifndef FASTAES_KERNELS_PORTABLE_CARRYLESS_H
#define FASTAES_KERNELS_PORTABLE_CARRYLESS_H

#include "element.h"
#include "inline.h"

#define COMB UINT64_C(0x1111111111111111)

struct wide {
    uint64_t low, high;
};

/*
 * A word of the key, ready to multiply by. A column of 16 ones would overflow its four bits, so the
 * combs leave out the word's lowest four bits, which become masks.
 */
struct factor {
    uint64_t combs[3][3];
    uint64_t low_bit_masks[4];
};

ALWAYS_INLINE struct wide wide_add(struct wide a, struct wide b)
{
    return (struct wide){a.low ^ b.low, a.high ^ b.high};
}

/* `bits` is 1 to 63. */
ALWAYS_INLINE struct wide wide_shift(struct wide a, unsigned bits)
{
    return (struct wide){a.low << bits, a.high << bits | a.low >> (64 - bits)};
}

ALWAYS_INLINE struct wide integer_product(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;

    return (struct wide){(uint64_t)product, (uint64_t)(product >> 64)};
#else
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t middle = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t other_middle = (a & UINT32_MAX) * (b >> 32) + (middle & UINT32_MAX);

    return (struct wide){other_middle << 32 | (low & UINT32_MAX),
                         (a >> 32) * (b >> 32) + (middle >> 32) + (other_middle >> 32)};
#endif
}

/* Karatsuba's three operands, for halves that lie `bits` apart: lower, upper, and their sum. */
ALWAYS_INLINE uint64_t karatsuba_operand(uint64_t word, unsigned bits, size_t which)
{
    return which == 0 ? word : which == 1 ? word >> bits : word ^ word >> bits;
}

ALWAYS_INLINE struct wide karatsuba_combine(struct wide lower, struct wide upper, struct wide sums,
                                            unsigned bits)
{
    struct wide middle = wide_add(sums, wide_add(lower, upper));

    return wide_add(lower, wide_shift(wide_add(middle, wide_shift(upper, bits)), bits));
}

static inline void factor_set(struct factor *factor, uint64_t word)
{
    for (size_t i = 0; i < 3; i++) {
        uint64_t pair = karatsuba_operand(word & ~UINT64_C(15), 2, i);

        for (size_t j = 0; j < 3; j++)
            factor->combs[i][j] = karatsuba_operand(pair, 1, j) & COMB;
    }
    for (unsigned bit = 0; bit < 4; bit++)
        factor->low_bit_masks[bit] = mask_from_bit(word >> bit);
}

ALWAYS_INLINE struct wide drop_carries(struct wide a)
{
    return (struct wide){a.low & COMB, a.high & COMB};
}

/* The terms of a sum of products: words[i] times factors[i][operand]. */
struct terms {
    const uint64_t *words;
    const struct factor (*factors)[3];
    size_t operand;
    size_t count;
};

/* XOR never moves the carries, so they are dropped once for the whole sum. */
ALWAYS_INLINE struct wide sum_of_comb_pairs(struct terms terms, size_t which)
{
    struct wide lower = {0, 0};
    struct wide upper = {0, 0};
    struct wide sums = {0, 0};

    for (size_t i = 0; i < terms.count; i++) {
        const uint64_t *combs = terms.factors[i][terms.operand].combs[which];
        uint64_t pair = karatsuba_operand(terms.words[i], 2, which);
        uint64_t even = pair & COMB;
        uint64_t odd = pair >> 1 & COMB;

        lower = wide_add(lower, integer_product(even, combs[0]));
        upper = wide_add(upper, integer_product(odd, combs[1]));
        sums = wide_add(sums, integer_product(even ^ odd, combs[2]));
    }
    return karatsuba_combine(drop_carries(lower), drop_carries(upper), drop_carries(sums), 1);
}

ALWAYS_INLINE struct wide sum_of_low_bits(struct terms terms)
{
    uint64_t sums[4] = {0};

    for (size_t i = 0; i < terms.count; i++) {
#pragma GCC unroll 4
        for (size_t bit = 0; bit < 4; bit++)
            sums[bit] ^= terms.words[i] & terms.factors[i][terms.operand].low_bit_masks[bit];
    }
    return (struct wide){sums[0] ^ sums[1] << 1 ^ sums[2] << 2 ^ sums[3] << 3,
                         sums[1] >> 63 ^ sums[2] >> 62 ^ sums[3] >> 61};
}

ALWAYS_INLINE struct wide carryless_sum(struct terms terms)
{
    struct wide lower = sum_of_comb_pairs(terms, 0);
    struct wide upper = sum_of_comb_pairs(terms, 1);
    struct wide sums = sum_of_comb_pairs(terms, 2);

    return wide_add(karatsuba_combine(lower, upper, sums, 2), sum_of_low_bits(terms));
}

#endif
