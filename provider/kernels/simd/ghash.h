/* What the C of perlasm/kernels/software_ghash.pl calls, to make parts of its routines. */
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

#endif
