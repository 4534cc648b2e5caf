/* Calls a part's own routine for an operation where it has one, and else the fall-back. */
#ifndef FASTAES_KERNELS_OPERATIONS_H
#define FASTAES_KERNELS_OPERATIONS_H

#include "fall_backs.h"
#include "inline.h"
#include "secret.h"

#include <stdbool.h>

/* What a mode asks of a kernel: a sum of OPERATION(x), for any aes_operation or one of these. */
typedef uint32_t operation_set;

enum {
    GCM_OPERATIONS = AES_OPERATIONS, /* GHASH, any stitch, and the ECB and CTR that go with them */
    POLYVAL_OPERATION,
};

#define OPERATION(x) ((operation_set)1 << (x))
#define ALL_OPERATIONS (OPERATION(POLYVAL_OPERATION + 1) - 1)

ALWAYS_INLINE void aes_run(const struct aes_part *part, enum aes_operation operation,
                           struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                           size_t bytes)
{
    aes_operation_fn *routine = part->operations[operation];

    if ((int)operation < AES_REQUIRED_OPERATIONS || routine != NULL)
        routine(key, state, in, out, bytes);
    else
        aes_fall_back(part, operation, key, state, in, out, bytes);
}

/* out = AES(in). The two may be one block. */
static inline void aes_encrypt_block(const struct aes_part *part, struct aes_key *key,
                                     const block *in, block *out)
{
    aes_run(part, AES_ECB_ENCRYPT, key, NULL, in->bytes, out->bytes, BLOCK_BYTES);
}

/* Makes a key ready to absorb this many bytes in one call. */
static inline void ghash_prepare(const struct ghash_part *part, struct hash_key *key, size_t bytes)
{
    if (bytes > key->max_input_bytes && key->max_input_bytes != UINT32_MAX)
        part->extend(key, bytes < UINT32_MAX ? bytes : UINT32_MAX);
}

/* As ghash_part.absorb_reversed. The key has been prepared. */
static inline void ghash_absorb_reversed(const struct ghash_part *part, const struct hash_key *key,
                                         block *hash, const uint8_t *data, size_t bytes)
{
    if (part->absorb_reversed != NULL)
        part->absorb_reversed(key, hash, data, bytes);
    else
        ghash_fall_back_reversed(part, key, hash, data, bytes);
}

#endif
