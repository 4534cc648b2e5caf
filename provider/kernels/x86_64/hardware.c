#include "hardware.h"

#include "kernels/cpu.h"
#include "layout/aesni.h"

#define HARDWARE_PARTS(kernel, vector_needs, aes_needs, ghash_needs)                               \
    aes_expand_key_fn fastaes_##kernel##_expand_key;                                               \
    aes_ctr_fn fastaes_##kernel##_ctr;                                                             \
    ghash_set_key_fn fastaes_##kernel##_ghash_set_key;                                             \
    ghash_extend_fn fastaes_##kernel##_ghash_extend;                                               \
    ghash_absorb_fn fastaes_##kernel##_ghash_absorb;                                               \
    gcm_crypt_fn fastaes_##kernel##_encrypt, fastaes_##kernel##_decrypt;                           \
    gcm_tag_fn fastaes_##kernel##_tag;                                                             \
                                                                                                   \
    const struct aes_part aes_##kernel = {                                                         \
        .needs = (vector_needs) | (aes_needs),                                                     \
        .key_size = sizeof(struct aesni_key),                                                      \
        .expand_key = fastaes_##kernel##_expand_key,                                               \
        .ctr = fastaes_##kernel##_ctr,                                                             \
    };                                                                                             \
    const struct ghash_part ghash_##kernel = {                                                     \
        .name = "pclmul",                                                                          \
        .needs = (vector_needs) | (ghash_needs),                                                   \
        .key_size = sizeof(struct clmul_key),                                                      \
        .set_key = fastaes_##kernel##_ghash_set_key,                                               \
        .extend = fastaes_##kernel##_ghash_extend,                                                 \
        .absorb = fastaes_##kernel##_ghash_absorb,                                                 \
    };                                                                                             \
    const struct gcm_stitch stitch_##kernel = {                                                    \
        .encrypt = fastaes_##kernel##_encrypt,                                                     \
        .decrypt = fastaes_##kernel##_decrypt,                                                     \
        .tag = fastaes_##kernel##_tag,                                                             \
    }

enum {
    UP_TO_SSE41 = CPU_SSSE3 | CPU_SSE41,
    UP_TO_AVX = UP_TO_SSE41 | CPU_AVX,
    UP_TO_AVX2 = UP_TO_AVX | CPU_AVX2,
    UP_TO_AVX512 = UP_TO_AVX2 | CPU_AVX512,
};

HARDWARE_PARTS(vaes512, UP_TO_AVX512, CPU_AES | CPU_VAES, CPU_CLMUL | CPU_VPCLMUL);
HARDWARE_PARTS(vaes256, UP_TO_AVX2, CPU_AES | CPU_VAES, CPU_CLMUL | CPU_VPCLMUL);
HARDWARE_PARTS(aesni_avx, UP_TO_AVX, CPU_AES, CPU_CLMUL);
HARDWARE_PARTS(aesni_sse, UP_TO_SSE41, CPU_AES, CPU_CLMUL);
