#include "kernels/table.h"

#include "hardware.h"
#include "kernels/portable/row.h"

const struct kernel_row kernel_table[] = {
    {"vaes512", &aes_vaes512, {&ghash_vaes512}, &stitch_vaes512, ROW_ANY},
    {"vaes256", &aes_vaes256, {&ghash_vaes256}, &stitch_vaes256, ROW_ANY},
    {"aesni-avx", &aes_aesni_avx, {&ghash_aesni_avx}, &stitch_aesni_avx, ROW_ANY},
    {"aesni-sse", &aes_aesni_sse, {&ghash_aesni_sse}, &stitch_aesni_sse, ROW_ANY},
    PORTABLE_ROW(ROW_ANY),
};

const size_t kernel_table_rows = sizeof kernel_table / sizeof kernel_table[0];
