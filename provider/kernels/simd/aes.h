/*
 * Makes AES parts of the routines that perlasm/kernels/software_aes.pl generates, for any CPU.
 * docs/software-aes.md explains the methods. A variant is one vector instruction set.
 */
#ifndef FASTAES_KERNELS_SIMD_AES_H
#define FASTAES_KERNELS_SIMD_AES_H

#include "inline.h"
#include "kernel.h"
#include "layout/software_aes.h"

/* From here on, the rounds that caching saves pay for filling and wiping the cache. */
enum { AES_CACHING_BYTES = 5120 };

/* Gives whole batches to the bitsliced routine, and the rest too if it is more than `short_rest`.
 */
ALWAYS_INLINE void aes_share_out(aes_operation_fn *bitsliced, aes_operation_fn *vperm,
                                 size_t batch_bytes, size_t short_rest, struct aes_key *key,
                                 void *state, const uint8_t *in, uint8_t *out, size_t bytes)
{
    size_t rest = bytes % batch_bytes > short_rest ? 0 : bytes % batch_bytes;

    if (rest != bytes)
        bitsliced(key, state, in, out, bytes - rest);
    if (rest != 0)
        vperm(key, state, in + bytes - rest, out + bytes - rest, rest);
}

#define AES_ROUTINE(variant, name) fastaes_aes_##variant##_##name
#define AES_OPERATION(name)                                                                        \
    static void name(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,            \
                     size_t bytes)

/* Both methods have these. The last column says what a bitsliced routine leaves to vperm. */
#define PARALLEL_OPERATIONS(EACH, variant)                                                         \
    EACH(variant, AES_ECB_ENCRYPT, ecb_encrypt, batch_bytes)                                       \
    EACH(variant, AES_ECB_DECRYPT, ecb_decrypt, batch_bytes)                                       \
    EACH(variant, AES_CBC_DECRYPT, cbc_decrypt, batch_bytes)                                       \
    EACH(variant, AES_CFB_DECRYPT, cfb_decrypt, batch_bytes)                                       \
    EACH(variant, AES_XTS_ENCRYPT, xts_encrypt, batch_bytes)                                       \
    EACH(variant, AES_XTS_DECRYPT, xts_decrypt, batch_bytes)                                       \
    EACH(variant, AES_CTR32, ctr, crossover_bytes)                                                 \
    EACH(variant, AES_CTR32_LITTLE_ENDIAN, ctr_little_endian, crossover_bytes)

#define DECLARE_FOR_BOTH_METHODS(variant, operation, name, short_rest)                             \
    aes_operation_fn AES_ROUTINE(variant, vperm_##name), AES_ROUTINE(variant, bitsliced_##name);

/* Must come before either of the variant's parts. */
#define DECLARE_SOFTWARE_AES(variant)                                                              \
    PARALLEL_OPERATIONS(DECLARE_FOR_BOTH_METHODS, variant)                                         \
    DECLARE_FOR_BOTH_METHODS(variant, , ctr_cached, )                                              \
    aes_operation_fn AES_ROUTINE(variant, vperm_cbc_encrypt),                                      \
        AES_ROUTINE(variant, vperm_cfb_encrypt);                                                   \
    aes_expand_key_fn AES_ROUTINE(variant, expand_key);                                            \
    aes_invert_key_fn AES_ROUTINE(variant, invert_key)

/* Serial work always goes to vperm. LIST names the routine for each parallel operation. */
#define SOFTWARE_AES_PART(method, variant, features, key_type, LIST)                               \
    const struct aes_part aes_##method##_##variant = {                                             \
        .needs = (features),                                                                       \
        .key_size = sizeof(key_type),                                                              \
        .key_alignment = _Alignof(key_type),                                                       \
        .expand_key = AES_ROUTINE(variant, expand_key),                                            \
        .invert_key = AES_ROUTINE(variant, invert_key),                                            \
        .operations = {[AES_CBC_ENCRYPT] = AES_ROUTINE(variant, vperm_cbc_encrypt),                \
                       [AES_CFB_ENCRYPT] = AES_ROUTINE(variant, vperm_cfb_encrypt),                \
                       [AES_CTR32_PUBLIC] = method##_##variant##_ctr_public,                       \
                       PARALLEL_OPERATIONS(LIST, variant)},                                        \
    }

#define LIST_VPERM(variant, operation, name, short_rest)                                           \
    [operation] = AES_ROUTINE(variant, vperm_##name),

/* Defines aes_vperm_VARIANT. */
#define VPERM_AES_PART(variant, features)                                                          \
    AES_OPERATION(vperm_##variant##_ctr_public)                                                    \
    {                                                                                              \
        (bytes < AES_CACHING_BYTES                                                                 \
             ? AES_ROUTINE(variant, vperm_ctr)                                                     \
             : AES_ROUTINE(variant, vperm_ctr_cached))(key, state, in, out, bytes);                \
    }                                                                                              \
    SOFTWARE_AES_PART(vperm, variant, features, struct software_aes_key, LIST_VPERM)

#define DEFINE_BITSLICED(variant, operation, name, short_rest)                                     \
    AES_OPERATION(bitsliced_##variant##_##name)                                                    \
    {                                                                                              \
        aes_share_out(AES_ROUTINE(variant, bitsliced_##name), AES_ROUTINE(variant, vperm_##name),  \
                      variant##_batch_bytes, variant##_##short_rest, key, state, in, out, bytes);  \
    }
#define LIST_BITSLICED(variant, operation, name, short_rest)                                       \
    [operation] = bitsliced_##variant##_##name,

/* The state for caching lies behind the key, which grows over it so that it gets wiped. */
#define DEFINE_BITSLICED_CACHING(variant, vector_bytes)                                            \
    struct variant##_key {                                                                         \
        struct software_aes_key aes;                                                               \
        struct caching_state_##vector_bytes caching;                                               \
    };                                                                                             \
    AES_OPERATION(bitsliced_##variant##_ctr_cached)                                                \
    {                                                                                              \
        struct caching_state_##vector_bytes *caching = &((struct variant##_key *)key)->caching;    \
        block *counter = &((struct chain_state *)state)->chain;                                    \
                                                                                                   \
        key->bytes_used = sizeof(struct variant##_key);                                            \
        caching->chain = *counter;                                                                 \
        AES_ROUTINE(variant, bitsliced_ctr_cached)(key, caching, in, out, bytes);                  \
        *counter = caching->chain;                                                                 \
    }

/* Defines aes_bitsliced_VARIANT. Up to `crossover` vectors, vperm is quicker than a batch. */
#define BITSLICED_AES_PART(variant, features, vector_bytes, crossover)                             \
    enum {                                                                                         \
        variant##_batch_bytes = BITSLICED_VECTORS * (vector_bytes),                                \
        variant##_crossover_bytes = (crossover) * (vector_bytes)                                   \
    };                                                                                             \
    PARALLEL_OPERATIONS(DEFINE_BITSLICED, variant)                                                 \
    DEFINE_BITSLICED_CACHING(variant, vector_bytes)                                                \
    AES_OPERATION(bitsliced_##variant##_ctr_public)                                                \
    {                                                                                              \
        aes_share_out(bytes < AES_CACHING_BYTES ? AES_ROUTINE(variant, bitsliced_ctr)              \
                                                : bitsliced_##variant##_ctr_cached,                \
                      AES_ROUTINE(variant, vperm_ctr), variant##_batch_bytes,                      \
                      variant##_crossover_bytes, key, state, in, out, bytes);                      \
    }                                                                                              \
    SOFTWARE_AES_PART(bitsliced, variant, features, struct variant##_key, LIST_BITSLICED)

#endif
