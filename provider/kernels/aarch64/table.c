#include "kernels/table.h"

#include "kernels/portable/row.h"

/* The generators in perlasm/kernels define these. */
extern const struct aes_part aes_armv8_eor3, aes_armv8;
extern const struct ghash_part ghash_armv8_eor3, ghash_armv8;
extern const struct gcm_stitch stitch_armv8_eor3, stitch_armv8;
extern const struct aes_part aes_bitsliced_neon, aes_vperm_neon;
extern const struct ghash_part ghash_neon_shuffle, ghash_neon_masked, ghash_neon_table;

#define NEON_GHASH SOFTWARE_GHASHES(ghash_neon_shuffle, ghash_neon_masked, ghash_neon_table)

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
