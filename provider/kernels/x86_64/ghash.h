/* The parts that perlasm/kernels/software_ghash.pl generates. */
#ifndef FASTAES_KERNELS_X86_64_GHASH_H
#define FASTAES_KERNELS_X86_64_GHASH_H

#include "kernel.h"

extern const struct ghash_part ghash_avx2, ghash_ssse3, ghash_ssse3_masked;

#ifdef FASTAES_LEAKY_GHASH_TABLE
extern const struct ghash_part ghash_ssse3_table;
#endif

#endif
