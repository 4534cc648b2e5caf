/* Elements of GHASH's field, GF(2)[x] / (x^128 + x^7 + x^2 + x + 1). */
#ifndef FASTAES_KERNELS_PORTABLE_ELEMENT_H
#define FASTAES_KERNELS_PORTABLE_ELEMENT_H

#include "piece.h"
#include "secret.h"

/* A block read as two big-endian words: x^0 is the top bit of `first`, and times x shifts right. */
struct element {
    uint64_t first, second;
};

static inline struct element element_load(const uint8_t *bytes)
{
    return (struct element){load_be64(bytes), load_be64(bytes + 8)};
}

/* The next block of an input with `bytes` left, padded with zeros. */
static inline struct element element_load_padded(const uint8_t *data, size_t bytes)
{
    if (bytes >= BLOCK_BYTES)
        return element_load(data);

    block padded = {.whole = block_from_bytes(data, bytes)};

    return element_load(padded.bytes);
}

static inline void element_store(block *to, struct element a)
{
    to->whole = (block_vector){BIG_ENDIAN_64(a.first), BIG_ENDIAN_64(a.second)};
}

static inline struct element element_add(struct element a, struct element b)
{
    return (struct element){a.first ^ b.first, a.second ^ b.second};
}

/* All ones if the lowest bit is set. */
static inline uint64_t mask_from_bit(uint64_t word)
{
    return secret_barrier(0 - (word & 1));
}

static inline struct element element_times_x(struct element a)
{
    const uint64_t x_to_the_128 = UINT64_C(0xe1) << 56;

    return (struct element){a.first >> 1 ^ (x_to_the_128 & mask_from_bit(a.second)),
                            a.second >> 1 | a.first << 63};
}

#endif
