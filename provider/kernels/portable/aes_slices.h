/*
 * The steps of AES on slices. The including file defines LANES, the 64-bit words in a slice.
 *
 * Slice i holds bit i of every byte of four blocks in each word, at bit 16 * row + 4 * column +
 * block. ShiftRows is never done ("fixslicing"): after n rounds, row r lags
 * n * r columns behind, and MixColumns and the round keys allow for that.
 */
#ifndef FASTAES_KERNELS_PORTABLE_AES_SLICES_H
#define FASTAES_KERNELS_PORTABLE_AES_SLICES_H

#include "aes_shared.h"
#include "inline.h"

/* Inlined but not optimised, the steps would make a frame too deep to scrub. */
#ifdef __OPTIMIZE__
#define STEP ALWAYS_INLINE
#else
#define STEP static inline
#endif
#define UNROLLED _Pragma("GCC unroll 8")

/* This 16-bit pattern in each row. */
#define EACH_ROW(pattern) (UINT64_C(0x0001000100010001) * (pattern))

/* rotate() takes each byte from so many rows below and columns to the right, cyclically. */
#if LANES == 1

typedef uint64_t slice;
#define LANE(value, lane) (value)

STEP slice rotate_right(slice value, unsigned bits)
{
    return value >> bits % 64 | value << -bits % 64;
}

STEP slice rotate(slice value, unsigned rows, unsigned columns)
{
    uint64_t unwrapped = EACH_ROW(0xffffU >> 4 * columns);
    unsigned bits = 16 * rows + 4 * columns;

    return (rotate_right(value, bits) & unwrapped) | (rotate_right(value, bits - 16) & ~unwrapped);
}

#else

typedef uint64_t slice __attribute__((vector_size(16), may_alias));
typedef uint16_t slice_rows __attribute__((vector_size(16)));
typedef uint32_t slice_halves __attribute__((vector_size(16)));
#define LANE(value, lane) ((value)[lane])

#if defined(__clang__)
#define PERMUTE(type, value, ...) __builtin_shufflevector((type)(value), (type)(value), __VA_ARGS__)
#else
#define PERMUTE(type, value, ...) __builtin_shuffle((type)(value), (type){__VA_ARGS__})
#endif

STEP slice rotate(slice value, unsigned rows, unsigned columns)
{
    if (columns != 0)
        value = (slice)((slice_rows)value >> 4 * columns | (slice_rows)value << (16 - 4 * columns));
    if (rows == 2)
        return (slice)PERMUTE(slice_halves, value, 1, 0, 3, 2);
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return (slice)PERMUTE(slice_rows, value, 1, 2, 3, 0, 5, 6, 7, 4);
#else
    return (slice)PERMUTE(slice_rows, value, 3, 0, 1, 2, 7, 4, 5, 6);
#endif
}

#endif

/* Without the S-box's constant, which the round keys carry. */
STEP void sub_bytes(slice bits[BITS]){
#include "sbox.inc"
}

STEP void inverse_sub_bytes(slice bits[BITS]){
#include "inverse_sbox.inc"
}

/* With a' for the byte below a, and t = a + a', the result is 2t + a' + t''. */
STEP void mix_columns(slice bits[BITS], unsigned lag)
{
    slice top_sum = bits[7] ^ rotate(bits[7], 1, lag % 4);
    slice lower_sum = top_sum;

    UNROLLED
    for (size_t i = 0; i < BITS; i++) {
        slice below = rotate(bits[i], 1, lag % 4);
        slice sum = bits[i] ^ below;

        /* Doubling shifts by a bit, and reduces the top one by x^8 = x^4 + x^3 + x + 1. */
        if (i == 1 || i == 3 || i == 4)
            below ^= top_sum;
        bits[i] = below ^ lower_sum ^ rotate(sum, 2, 2 * lag % 4);
        lower_sum = sum;
    }
}

/* Doubling shifts by a bit, and reduces the top one by x^8 = x^4 + x^3 + x + 1. */
STEP slice bit_of_double(const slice bits[BITS], size_t i)
{
    if (i == 1 || i == 3 || i == 4)
        return bits[i - 1] ^ bits[7];
    return bits[(i - 1) % BITS];
}

/* With t = a + a' as above, m = a + 2t and s = 4m + t, the result is m + s + s''. */
STEP void inverse_mix_columns(slice bits[BITS], unsigned lag)
{
    slice t[BITS];
    slice twice_m[BITS];

    UNROLLED
    for (size_t i = 0; i < BITS; i++)
        t[i] = bits[i] ^ rotate(bits[i], 1, lag % 4);
    UNROLLED
    for (size_t i = 0; i < BITS; i++)
        bits[i] ^= bit_of_double(t, i);
    UNROLLED
    for (size_t i = 0; i < BITS; i++)
        twice_m[i] = bit_of_double(bits, i);
    UNROLLED
    for (size_t i = 0; i < BITS; i++) {
        slice s = bit_of_double(twice_m, i) ^ t[i];

        bits[i] ^= s ^ rotate(s, 2, 2 * lag % 4);
    }
}

STEP void add_round_key(slice bits[BITS], const struct portable_key *key, size_t round)
{
    UNROLLED
    for (size_t i = 0; i < BITS; i++)
        bits[i] ^= *(const slice *)key->round_keys[round][i];
}

/* Exchanges the bits of `high` under the mask with those of `low` that lie `distance` higher. */
STEP void swap_bits(slice *low, slice *high, unsigned distance, uint64_t mask)
{
    slice difference = (*low >> distance ^ *high) & mask;

    *high ^= difference;
    *low ^= difference << distance;
}

/*
 * Before slicing, word block + 4 * half is that half of the block, read as little-endian. Each
 * stage exchanges one bit of the index of a word with one bit of the position within it.
 */
STEP void transposition_stage(slice words[BITS], size_t stage)
{
    static const uint8_t strides[] = {1, 2, 4, 4, 4, 4};
    static const uint8_t distances[] = {1, 2, 8, 16, 32, 4};
    size_t stride = strides[stage];
    unsigned distance = distances[stage];

    UNROLLED
    for (size_t i = 0; i < BITS; i++)
        if ((i & stride) == 0)
            swap_bits(&words[i], &words[i + stride], distance,
                      UINT64_MAX / ((UINT64_C(1) << distance) + 1));
}

enum { TRANSPOSITION_STAGES = 6 };

STEP void to_slices(slice words[BITS])
{
    UNROLLED
    for (size_t stage = 0; stage < TRANSPOSITION_STAGES; stage++)
        transposition_stage(words, stage);
}

STEP void from_slices(slice words[BITS])
{
    UNROLLED
    for (size_t stage = 1; stage <= TRANSPOSITION_STAGES; stage++)
        transposition_stage(words, TRANSPOSITION_STAGES - stage);
}

#endif
