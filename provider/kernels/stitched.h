/* Makes parts of the routines of a hardware kernel, on any architecture. */
#ifndef FASTAES_KERNELS_STITCHED_H
#define FASTAES_KERNELS_STITCHED_H

#include "kernel.h"

/* Defines aes_KERNEL, ghash_KERNEL and stitch_KERNEL. The keys are named by their struct tags. */
#define STITCHED_PARTS(kernel, aes_layout, aes_needs, ghash_name, ghash_layout, ghash_needs)       \
    aes_expand_key_fn fastaes_##kernel##_expand_key;                                               \
    aes_operation_fn fastaes_##kernel##_ctr, fastaes_##kernel##_ctr_public;                        \
    ghash_set_key_fn fastaes_##kernel##_ghash_set_key;                                             \
    ghash_extend_fn fastaes_##kernel##_ghash_extend;                                               \
    ghash_absorb_fn fastaes_##kernel##_ghash_absorb;                                               \
    aes_operation_fn fastaes_##kernel##_encrypt, fastaes_##kernel##_encrypt_public,                \
        fastaes_##kernel##_decrypt, fastaes_##kernel##_decrypt_public;                             \
    void fastaes_##kernel##_tag(const struct aes_key *, const struct gcm_state *, block *);        \
                                                                                                   \
    const struct aes_part aes_##kernel = {                                                         \
        .needs = (aes_needs),                                                                      \
        .key_size = sizeof(struct aes_layout),                                                     \
        .key_alignment = _Alignof(struct aes_layout),                                              \
        .expand_key = fastaes_##kernel##_expand_key,                                               \
        .operations = {[AES_CTR32] = fastaes_##kernel##_ctr,                                       \
                       [AES_CTR32_PUBLIC] = fastaes_##kernel##_ctr_public},                        \
    };                                                                                             \
    const struct ghash_part ghash_##kernel = {                                                     \
        .name = (ghash_name),                                                                      \
        .needs = (ghash_needs),                                                                    \
        .key_size = sizeof(struct ghash_layout),                                                   \
        .key_alignment = _Alignof(struct ghash_layout),                                            \
        .set_key = fastaes_##kernel##_ghash_set_key,                                               \
        .extend = fastaes_##kernel##_ghash_extend,                                                 \
        .absorb = fastaes_##kernel##_ghash_absorb,                                                 \
    };                                                                                             \
    const struct gcm_stitch stitch_##kernel = {                                                    \
        .crypt[ENCRYPT] = {fastaes_##kernel##_encrypt, fastaes_##kernel##_encrypt_public},         \
        .crypt[DECRYPT] = {fastaes_##kernel##_decrypt, fastaes_##kernel##_decrypt_public},         \
        .tag = fastaes_##kernel##_tag,                                                             \
    }

#endif
