/* The parts that perlasm/kernels/hardware.pl generates. */
#ifndef FASTAES_KERNELS_X86_64_HARDWARE_H
#define FASTAES_KERNELS_X86_64_HARDWARE_H

#include "kernel.h"

extern const struct aes_part aes_vaes512, aes_vaes256, aes_aesni_avx, aes_aesni_sse;
extern const struct ghash_part ghash_vaes512, ghash_vaes256, ghash_aesni_avx, ghash_aesni_sse;
extern const struct gcm_stitch stitch_vaes512, stitch_vaes256, stitch_aesni_avx, stitch_aesni_sse;

#endif
