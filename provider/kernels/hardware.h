/* Makes parts of the routines that perlasm/kernels/hardware.pl generates, on any architecture. */
#ifndef FASTAES_KERNELS_HARDWARE_H
#define FASTAES_KERNELS_HARDWARE_H

#include "kernel.h"
#include "layout/hardware.h"

/* Calls EACH(kernel, operation, routine) for every AES operation. */
#define HARDWARE_OPERATIONS(EACH, kernel)                                                          \
    EACH(kernel, AES_ECB_ENCRYPT, ecb_encrypt)                                                     \
    EACH(kernel, AES_ECB_DECRYPT, ecb_decrypt)                                                     \
    EACH(kernel, AES_CBC_ENCRYPT, cbc_encrypt)                                                     \
    EACH(kernel, AES_CBC_DECRYPT, cbc_decrypt)                                                     \
    EACH(kernel, AES_CFB_ENCRYPT, cfb_encrypt)                                                     \
    EACH(kernel, AES_CFB_DECRYPT, cfb_decrypt)                                                     \
    EACH(kernel, AES_XTS_ENCRYPT, xts_encrypt)                                                     \
    EACH(kernel, AES_XTS_DECRYPT, xts_decrypt)                                                     \
    EACH(kernel, AES_OCB_ENCRYPT, ocb_encrypt)                                                     \
    EACH(kernel, AES_OCB_DECRYPT, ocb_decrypt)                                                     \
    EACH(kernel, AES_WRAP_ENCRYPT, wrap_encrypt)                                                   \
    EACH(kernel, AES_WRAP_DECRYPT, wrap_decrypt)                                                   \
    EACH(kernel, AES_CTR32, ctr)                                                                   \
    EACH(kernel, AES_CTR32_PUBLIC, ctr_public)                                                     \
    EACH(kernel, AES_CTR32_LITTLE_ENDIAN, ctr_little_endian)

#define DECLARE_OPERATION(kernel, operation, routine) aes_operation_fn fastaes_##kernel##_##routine;
#define LIST_OPERATION(kernel, operation, routine) [operation] = fastaes_##kernel##_##routine,

/* Defines aes_KERNEL, ghash_KERNEL and stitch_KERNEL. */
#define HARDWARE_PARTS(kernel, aes_needs, ghash_name, ghash_needs)                                 \
    HARDWARE_OPERATIONS(DECLARE_OPERATION, kernel)                                                 \
    aes_expand_key_fn fastaes_##kernel##_expand_key, fastaes_##kernel##_gcm_set_keys;              \
    aes_invert_key_fn fastaes_##kernel##_invert_key;                                               \
    ghash_set_key_fn fastaes_##kernel##_ghash_set_key;                                             \
    ghash_extend_fn fastaes_##kernel##_ghash_extend;                                               \
    ghash_absorb_fn fastaes_##kernel##_ghash_absorb, fastaes_##kernel##_ghash_absorb_reversed;     \
    aes_operation_fn fastaes_##kernel##_gcm_encrypt, fastaes_##kernel##_gcm_encrypt_public,        \
        fastaes_##kernel##_gcm_decrypt, fastaes_##kernel##_gcm_decrypt_public;                     \
    void fastaes_##kernel##_gcm_tag(const struct aes_key *, const struct gcm_state *, block *);    \
                                                                                                   \
    const struct aes_part aes_##kernel = {                                                         \
        .needs = (aes_needs),                                                                      \
        .key_size = sizeof(struct hardware_aes_key),                                               \
        .key_alignment = _Alignof(struct hardware_aes_key),                                        \
        .expand_key = fastaes_##kernel##_expand_key,                                               \
        .invert_key = fastaes_##kernel##_invert_key,                                               \
        .operations = {HARDWARE_OPERATIONS(LIST_OPERATION, kernel)},                               \
    };                                                                                             \
    const struct ghash_part ghash_##kernel = {                                                     \
        .name = (ghash_name),                                                                      \
        .needs = (ghash_needs),                                                                    \
        .key_size = sizeof(struct carryless_key),                                                  \
        .key_alignment = _Alignof(struct carryless_key),                                           \
        .set_key = fastaes_##kernel##_ghash_set_key,                                               \
        .extend = fastaes_##kernel##_ghash_extend,                                                 \
        .absorb = fastaes_##kernel##_ghash_absorb,                                                 \
        .absorb_reversed = fastaes_##kernel##_ghash_absorb_reversed,                               \
    };                                                                                             \
    const struct gcm_stitch stitch_##kernel = {                                                    \
        .set_keys = fastaes_##kernel##_gcm_set_keys,                                               \
        .crypt[ENCRYPT] = {fastaes_##kernel##_gcm_encrypt, fastaes_##kernel##_gcm_encrypt_public}, \
        .crypt[DECRYPT] = {fastaes_##kernel##_gcm_decrypt, fastaes_##kernel##_gcm_decrypt_public}, \
        .tag = fastaes_##kernel##_gcm_tag,                                                         \
    }

#endif
