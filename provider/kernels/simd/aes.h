/*
 * Makes AES parts of the routines that perlasm/aes generates, for any CPU.
 * docs/software-aes.md explains the methods.
 */
#ifndef FASTAES_KERNELS_SIMD_AES_H
#define FASTAES_KERNELS_SIMD_AES_H

#include "inline.h"
#include "kernel.h"
#include "layout/software_aes.h"

#include <stdbool.h>

/* Counter mode by one method, in batches. The last batch may be short. */
struct aes_batches {
    aes_operation_fn *counting;
    aes_operation_fn *caching; /* only for a public counter */
};

struct software_aes {
    size_t vector_bytes;
    size_t crossover_bytes; /* up to here, vperm is quicker than a bitsliced batch */
    aes_operation_fn *vperm_vectors[VPERM_VECTORS - 1]; /* for up to 1, 2, ... vectors */
    struct aes_batches vperm, bitsliced;
    void (*slice_keys)(struct aes_key *key);
};

/* From here on, the rounds that caching saves pay for filling and wiping the cache. */
enum { AES_CACHING_BYTES = 5120 };

ALWAYS_INLINE aes_operation_fn *aes_batches_for(const struct aes_batches *batches, bool is_public,
                                                size_t bytes)
{
    return bytes >= AES_CACHING_BYTES && is_public ? batches->caching : batches->counting;
}

/* How much to do in batches, if a last batch of up to `too_few` bytes is better left out. */
ALWAYS_INLINE size_t aes_bytes_in_batches(size_t bytes, size_t batch_bytes, size_t too_few)
{
    return bytes % batch_bytes > too_few ? bytes : bytes - bytes % batch_bytes;
}

ALWAYS_INLINE void aes_vperm_ctr(const struct software_aes *aes, bool is_public,
                                 struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                                 size_t bytes)
{
    size_t batch_bytes = VPERM_VECTORS * aes->vector_bytes;
    size_t done = aes_bytes_in_batches(bytes, batch_bytes, batch_bytes - aes->vector_bytes);

    if (done != 0)
        aes_batches_for(&aes->vperm, is_public, done)(key, state, in, out, done);
    if (done != bytes)
        aes->vperm_vectors[(bytes - done - 1) / aes->vector_bytes](key, state, in + done,
                                                                   out + done, bytes - done);
}

ALWAYS_INLINE void aes_bitsliced_ctr(const struct software_aes *aes, bool is_public,
                                     struct aes_key *key, void *state, const uint8_t *in,
                                     uint8_t *out, size_t bytes)
{
    size_t done =
        aes_bytes_in_batches(bytes, BITSLICED_VECTORS * aes->vector_bytes, aes->crossover_bytes);

    if (done != 0) {
        if (key->bytes_used == sizeof(struct software_aes_key))
            aes->slice_keys(key);
        aes_batches_for(&aes->bitsliced, is_public, done)(key, state, in, out, done);
    }
    if (done != bytes)
        aes_vperm_ctr(aes, is_public, key, state, in + done, out + done, bytes - done);
}

#define SOFTWARE_AES_PART(method, variant, features, sliced_bytes)                                 \
    static void method##_##variant##_ctr(struct aes_key *key, void *state, const uint8_t *in,      \
                                         uint8_t *out, size_t bytes)                               \
    {                                                                                              \
        aes_##method##_ctr(&software_##variant, false, key, state, in, out, bytes);                \
    }                                                                                              \
    static void method##_##variant##_public_ctr(struct aes_key *key, void *state,                  \
                                                const uint8_t *in, uint8_t *out, size_t bytes)     \
    {                                                                                              \
        aes_##method##_ctr(&software_##variant, true, key, state, in, out, bytes);                 \
    }                                                                                              \
    const struct aes_part aes_##method##_##variant = {                                             \
        .needs = (features),                                                                       \
        .key_size = sizeof(struct software_aes_key) + (sliced_bytes),                              \
        .key_alignment = _Alignof(struct software_aes_key),                                        \
        .expand_key = fastaes_aes_##variant##_expand_key,                                          \
        .operations = {[AES_CTR32] = method##_##variant##_ctr,                                     \
                       [AES_CTR32_PUBLIC] = method##_##variant##_public_ctr},                      \
    }

/* Defines aes_vperm_VARIANT and aes_bitsliced_VARIANT. The crossover is in vectors. */
#define SOFTWARE_AES_PARTS(variant, features, width, crossover)                                    \
    aes_expand_key_fn fastaes_aes_##variant##_expand_key;                                          \
    void fastaes_aes_##variant##_slice_keys(struct aes_key *key);                                  \
    aes_operation_fn fastaes_aes_##variant##_vperm_1, fastaes_aes_##variant##_vperm_2,             \
        fastaes_aes_##variant##_vperm_3, fastaes_aes_##variant##_vperm,                            \
        fastaes_aes_##variant##_vperm_cached, fastaes_aes_##variant##_bitsliced,                   \
        fastaes_aes_##variant##_bitsliced_cached;                                                  \
                                                                                                   \
    static const struct software_aes software_##variant = {                                        \
        .vector_bytes = (width),                                                                   \
        .crossover_bytes = (size_t)(crossover) * (width),                                          \
        .vperm_vectors = {fastaes_aes_##variant##_vperm_1, fastaes_aes_##variant##_vperm_2,        \
                          fastaes_aes_##variant##_vperm_3},                                        \
        .vperm = {fastaes_aes_##variant##_vperm, fastaes_aes_##variant##_vperm_cached},            \
        .bitsliced = {fastaes_aes_##variant##_bitsliced,                                           \
                      fastaes_aes_##variant##_bitsliced_cached},                                   \
        .slice_keys = fastaes_aes_##variant##_slice_keys,                                          \
    };                                                                                             \
    SOFTWARE_AES_PART(vperm, variant, features, 0);                                                \
    SOFTWARE_AES_PART(bitsliced, variant, features,                                                \
                      (size_t)(width)*BITSLICED_VECTORS *MAX_INNER_ROUNDS)

#endif
