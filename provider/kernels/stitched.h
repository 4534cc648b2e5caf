/* Makes parts of the routines of a hardware kernel, on any architecture. */
#ifndef FASTAES_KERNELS_STITCHED_H
#define FASTAES_KERNELS_STITCHED_H

#include "kernel.h"

/* Defines aes_KERNEL, ghash_KERNEL and stitch_KERNEL. The keys are named by their struct tags. */
#define STITCHED_PARTS(kernel, aes_key, aes_needs, ghash_name, ghash_key, ghash_needs)             \
    aes_expand_key_fn fastaes_##kernel##_expand_key;                                               \
    aes_ctr_fn fastaes_##kernel##_ctr;                                                             \
    ghash_set_key_fn fastaes_##kernel##_ghash_set_key;                                             \
    ghash_extend_fn fastaes_##kernel##_ghash_extend;                                               \
    ghash_absorb_fn fastaes_##kernel##_ghash_absorb;                                               \
    gcm_crypt_fn fastaes_##kernel##_encrypt, fastaes_##kernel##_decrypt;                           \
    gcm_tag_fn fastaes_##kernel##_tag;                                                             \
                                                                                                   \
    const struct aes_part aes_##kernel = {                                                         \
        .needs = (aes_needs),                                                                      \
        .key_size = sizeof(struct aes_key),                                                        \
        .expand_key = fastaes_##kernel##_expand_key,                                               \
        .ctr = fastaes_##kernel##_ctr,                                                             \
    };                                                                                             \
    const struct ghash_part ghash_##kernel = {                                                     \
        .name = (ghash_name),                                                                      \
        .needs = (ghash_needs),                                                                    \
        .key_size = sizeof(struct ghash_key),                                                      \
        .set_key = fastaes_##kernel##_ghash_set_key,                                               \
        .extend = fastaes_##kernel##_ghash_extend,                                                 \
        .absorb = fastaes_##kernel##_ghash_absorb,                                                 \
    };                                                                                             \
    const struct gcm_stitch stitch_##kernel = {                                                    \
        .encrypt = fastaes_##kernel##_encrypt,                                                     \
        .decrypt = fastaes_##kernel##_decrypt,                                                     \
        .tag = fastaes_##kernel##_tag,                                                             \
    }

#endif
