#include "kernels/table.h"

#include "kernels/portable/row.h"

/* The generators in perlasm/kernels define these. */
extern const struct aes_part aes_vaes512, aes_vaes256, aes_aesni_avx, aes_aesni_sse;
extern const struct ghash_part ghash_vaes512, ghash_vaes256, ghash_aesni_avx, ghash_aesni_sse;
extern const struct gcm_stitch stitch_vaes512, stitch_vaes256, stitch_aesni_avx, stitch_aesni_sse;
extern const struct aes_part aes_bitsliced_avx2, aes_bitsliced_ssse3, aes_vperm_ssse3;
extern const struct ghash_part ghash_avx2_shuffle, ghash_ssse3_shuffle, ghash_ssse3_masked,
    ghash_ssse3_table;

#define AVX2_GHASH SOFTWARE_GHASHES(ghash_avx2_shuffle, ghash_ssse3_masked, ghash_ssse3_table)
#define SSSE3_GHASH SOFTWARE_GHASHES(ghash_ssse3_shuffle, ghash_ssse3_masked, ghash_ssse3_table)

/*
 * No row uses AES-NI without SSSE3 and SSE4.1. Only hypervisors offer that, and fastaes then offers
 * no cipher, which leaves the hardware to OpenSSL.
 */
const struct kernel_row kernel_table[] = {
    {"vaes512", &aes_vaes512, {&ghash_vaes512}, &stitch_vaes512, ROW_ANY},
    {"vaes256", &aes_vaes256, {&ghash_vaes256}, &stitch_vaes256, ROW_ANY},
    {"aesni-avx", &aes_aesni_avx, {&ghash_aesni_avx}, &stitch_aesni_avx, ROW_ANY},
    {"aesni-sse", &aes_aesni_sse, {&ghash_aesni_sse}, &stitch_aesni_sse, ROW_ANY},

    /* AES-NI without PCLMULQDQ. */
    {"vaes256", &aes_vaes256, AVX2_GHASH, NULL, ROW_AUTO_ONLY},
    {"aesni-avx", &aes_aesni_avx, AVX2_GHASH, NULL, ROW_AUTO_ONLY},
    {"aesni-avx", &aes_aesni_avx, SSSE3_GHASH, NULL, ROW_AUTO_ONLY},
    {"aesni-sse", &aes_aesni_sse, SSSE3_GHASH, NULL, ROW_AUTO_ONLY},

    /* PCLMULQDQ without AES-NI. */
    {"bitsliced-avx2", &aes_bitsliced_avx2, {&ghash_aesni_avx}, NULL, ROW_AUTO_ONLY},
    {"bitsliced-ssse3", &aes_bitsliced_ssse3, {&ghash_aesni_sse}, NULL, ROW_AUTO_ONLY},

    {"bitsliced-avx2", &aes_bitsliced_avx2, AVX2_GHASH, NULL, ROW_ANY},
    {"bitsliced-ssse3", &aes_bitsliced_ssse3, SSSE3_GHASH, NULL, ROW_ANY},
    {"vperm-ssse3", &aes_vperm_ssse3, SSSE3_GHASH, NULL, ROW_ANY},
    PORTABLE_ROW(ROW_ANY),
};

const size_t kernel_table_rows = sizeof kernel_table / sizeof kernel_table[0];
