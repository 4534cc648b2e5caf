#include "kernels/table.h"

#include "kernels/portable/row.h"
#include "kernels/simd/neon.h"

/* No row uses the AES instructions, so a CPU that has them is left to OpenSSL. */
const struct kernel_row kernel_table[] = {
    {"bitsliced-neon", &aes_bitsliced_neon, NEON_GHASH, NULL, ROW_ANY},
    {"vperm-neon", &aes_vperm_neon, NEON_GHASH, NULL, ROW_ANY},
    PORTABLE_ROW(ROW_ANY),
};

const size_t kernel_table_rows = sizeof kernel_table / sizeof kernel_table[0];
