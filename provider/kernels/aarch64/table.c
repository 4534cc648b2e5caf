#include "kernels/table.h"

#include "kernels/hardware.h"
#include "kernels/portable/row.h"
#include "kernels/simd/neon.h"

#define CRYPTO_PARTS(variant, features)                                                            \
    HARDWARE_PARTS(variant, (features) | CPU_AES, "pmull", (features) | CPU_CLMUL)

CRYPTO_PARTS(armv8_eor3, CPU_NEON | CPU_SHA3);
CRYPTO_PARTS(armv8, CPU_NEON);

const struct kernel_row kernel_table[] = {
    {"armv8-crypto", &aes_armv8_eor3, {&ghash_armv8_eor3}, &stitch_armv8_eor3, ROW_ANY},
    {"armv8-crypto", &aes_armv8, {&ghash_armv8}, &stitch_armv8, ROW_ANY},

    /* AES without PMULL. The architecture does not allow the reverse. */
    {"armv8-crypto", &aes_armv8, NEON_GHASH, NULL, ROW_AUTO_ONLY},

    {"bitsliced-neon", &aes_bitsliced_neon, NEON_GHASH, NULL, ROW_ANY},
    {"vperm-neon", &aes_vperm_neon, NEON_GHASH, NULL, ROW_ANY},
    PORTABLE_ROW(ROW_ANY),
};

const size_t kernel_table_rows = sizeof kernel_table / sizeof kernel_table[0];
