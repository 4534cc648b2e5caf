/*
 * The GHASH parts of any CPU that has a byte shuffle. perlasm/ghash generates their
 * routines, and the macros here make a part of them. docs/software-ghash.md explains the methods.
 */
#ifndef FASTAES_KERNELS_SIMD_GHASH_H
#define FASTAES_KERNELS_SIMD_GHASH_H

#include "kernels/portable/ghash.h"
#include "layout/ghash.h"

/* Fills 16 rows for multiplying by `element`. */
typedef void ghash_tabulate_fn(struct byte_map *rows, const block *element);

/* Absorbs `blocks` blocks and then the one at `last`. Needs blocks + 1 powers, or all of them. */
typedef void ghash_multiply_fn(const struct multiplier *powers, block *hash, const uint8_t *data,
                               size_t blocks, const uint8_t *last);

/* Turns the hash and the (steps + 1) * streams - 1 blocks after it into one block a stream. */
typedef void ghash_fold_fn(const struct shuffle_key *key, block *streams, const block *hash,
                           const uint8_t *data, size_t steps);

/* ghash_absorb_fn, for whole blocks. */
typedef void ghash_blocks_fn(const struct hash_key *key, block *hash, const uint8_t *data,
                             size_t blocks);

enum { SHUFFLE_MAX_STREAMS = 32 };

struct shuffle_routines {
    size_t streams; /* the bytes of a vector */
    ghash_tabulate_fn *tabulate;
    ghash_multiply_fn *multiply;
    ghash_fold_fn *fold;
};

void shuffle_set_key(struct hash_key *header, const block *h,
                     const struct shuffle_routines *routines);
void shuffle_extend(struct hash_key *header, size_t bytes, const struct shuffle_routines *routines);
void shuffle_absorb(const struct hash_key *header, block *hash, const uint8_t *data, size_t bytes,
                    const struct shuffle_routines *routines);

void ghash_absorb_padded(const struct hash_key *key, block *hash, const uint8_t *data, size_t bytes,
                         ghash_blocks_fn *absorb_blocks);

/* Defines ghash_VARIANT. */
#define SHUFFLE_GHASH_PART(variant, features, vector_bytes)                                        \
    ghash_tabulate_fn fastaes_ghash_##variant##_tabulate;                                          \
    ghash_multiply_fn fastaes_ghash_##variant##_multiply;                                          \
    ghash_fold_fn fastaes_ghash_##variant##_fold;                                                  \
    static const struct shuffle_routines variant##_routines = {                                    \
        (vector_bytes), fastaes_ghash_##variant##_tabulate, fastaes_ghash_##variant##_multiply,    \
        fastaes_ghash_##variant##_fold};                                                           \
    static void variant##_set_key(struct hash_key *key, const block *h)                            \
    {                                                                                              \
        shuffle_set_key(key, h, &variant##_routines);                                              \
    }                                                                                              \
    static void variant##_extend(struct hash_key *key, size_t bytes)                               \
    {                                                                                              \
        shuffle_extend(key, bytes, &variant##_routines);                                           \
    }                                                                                              \
    static void variant##_absorb(const struct hash_key *key, block *hash, const uint8_t *data,     \
                                 size_t bytes)                                                     \
    {                                                                                              \
        shuffle_absorb(key, hash, data, bytes, &variant##_routines);                               \
    }                                                                                              \
    const struct ghash_part ghash_##variant = {                                                    \
        .name = "shuffle",                                                                         \
        .needs = (features),                                                                       \
        .key_size = sizeof(struct shuffle_key),                                                    \
        .key_alignment = _Alignof(struct shuffle_key),                                             \
        .set_key = variant##_set_key,                                                              \
        .extend = variant##_extend,                                                                \
        .absorb = variant##_absorb,                                                                \
    }

/* Defines ghash_VARIANT_masked or ghash_VARIANT_table. Their keys are those of the portable parts.
 */
#define KASPER_SCHWABE_GHASH_PART(variant, features, method)                                       \
    ghash_blocks_fn fastaes_ghash_##variant##_##method;                                            \
    static void variant##_absorb_##method(const struct hash_key *key, block *hash,                 \
                                          const uint8_t *data, size_t bytes)                       \
    {                                                                                              \
        ghash_absorb_padded(key, hash, data, bytes, fastaes_ghash_##variant##_##method);           \
    }                                                                                              \
    const struct ghash_part ghash_##variant##_##method = {                                         \
        .name = #method,                                                                           \
        .needs = (features),                                                                       \
        .key_size = sizeof(struct method##_key),                                                   \
        .key_alignment = _Alignof(struct method##_key),                                            \
        .set_key = ghash_set_##method##_key,                                                       \
        .absorb = variant##_absorb_##method,                                                       \
    }

#endif
