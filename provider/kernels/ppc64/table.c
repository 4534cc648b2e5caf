#include "kernels/table.h"

#include "kernels/portable/row.h"

/* The generators in perlasm/kernels define these. */
extern const struct aes_part aes_bytesliced_altivec, aes_vperm_altivec;
extern const struct ghash_part ghash_altivec_shuffle, ghash_altivec_masked, ghash_altivec_table;

#define ALTIVEC_GHASH                                                                              \
    SOFTWARE_GHASHES(ghash_altivec_shuffle, ghash_altivec_masked, ghash_altivec_table)

/* No row uses POWER8's AES instructions, so a CPU that has them is left to OpenSSL. */
const struct kernel_row kernel_table[] = {
    {"bytesliced-altivec", &aes_bytesliced_altivec, ALTIVEC_GHASH, NULL, ROW_ANY},
    {"vperm-altivec", &aes_vperm_altivec, ALTIVEC_GHASH, NULL, ROW_ANY},
    PORTABLE_ROW(ROW_ANY),
};

const size_t kernel_table_rows = sizeof kernel_table / sizeof kernel_table[0];
