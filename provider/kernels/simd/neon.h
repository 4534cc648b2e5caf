/* Defines the software parts for NEON, which 32-bit and 64-bit Arm share. Only table.c includes it.
 */
#ifndef FASTAES_KERNELS_SIMD_NEON_H
#define FASTAES_KERNELS_SIMD_NEON_H

#include "aes.h"
#include "ghash.h"
#include "kernels/table.h"

DECLARE_SOFTWARE_AES(neon);
BITSLICED_AES_PART(neon, CPU_NEON, 16, 4);
VPERM_AES_PART(neon, CPU_NEON);
SHUFFLE_GHASH_PART(neon, CPU_NEON, 16);
KASPER_SCHWABE_GHASH_PART(neon, CPU_NEON, masked);
#ifdef FASTAES_LEAKY_GHASH_TABLE
KASPER_SCHWABE_GHASH_PART(neon, CPU_NEON, table);
#endif

#define NEON_GHASH                                                                                 \
    {                                                                                              \
        &ghash_neon, &ghash_neon_masked, IF_LEAKY_BUILD(&ghash_neon_table)                         \
    }

#endif
