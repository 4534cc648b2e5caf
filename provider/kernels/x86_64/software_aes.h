/* The parts that perlasm/kernels/software_aes.pl generates. */
#ifndef FASTAES_KERNELS_X86_64_SOFTWARE_AES_H
#define FASTAES_KERNELS_X86_64_SOFTWARE_AES_H

#include "kernel.h"

extern const struct aes_part aes_bitsliced_avx2, aes_bitsliced_ssse3, aes_vperm_ssse3;

#endif
