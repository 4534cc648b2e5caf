#include "kernels/table.h"

#include "kernels/portable/row.h"

/* The generators in perlasm/kernels define these. */
extern const struct aes_part aes_bitsliced_neon, aes_vperm_neon;
extern const struct ghash_part ghash_neon_shuffle, ghash_neon_masked, ghash_neon_table;

#define NEON_GHASH SOFTWARE_GHASHES(ghash_neon_shuffle, ghash_neon_masked, ghash_neon_table)

/* No row uses the AES instructions, so a CPU that has them is left to OpenSSL. */
const struct kernel_row kernel_table[] = {
    {"bitsliced-neon", &aes_bitsliced_neon, NEON_GHASH, NULL, ROW_ANY},
    {"vperm-neon", &aes_vperm_neon, NEON_GHASH, NULL, ROW_ANY},
    PORTABLE_ROW(ROW_ANY),
};

const size_t kernel_table_rows = sizeof kernel_table / sizeof kernel_table[0];
