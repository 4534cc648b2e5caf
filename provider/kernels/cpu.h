/* The CPU features that kernels ask for. */
#ifndef FASTAES_KERNELS_CPU_H
#define FASTAES_KERNELS_CPU_H

#include "kernel.h"

enum {
    CPU_AES = 1 << 0,   /* AES-NI, or the AES of Arm or POWER8 */
    CPU_CLMUL = 1 << 1, /* PCLMULQDQ, or Arm's PMULL */

    CPU_SSSE3 = 1 << 2,
    CPU_SSE41 = 1 << 3,
    CPU_AVX = 1 << 4,
    CPU_AVX2 = 1 << 5,
    CPU_VAES = 1 << 6,
    CPU_VPCLMUL = 1 << 7,
    CPU_AVX512 = 1 << 8, /* F, BW and VL, with BMI2 */

    CPU_NEON = 1 << 9,
    CPU_SHA3 = 1 << 10,
    CPU_DIT = 1 << 11,
    CPU_ALTIVEC = 1 << 12,
};

/* What this CPU has and the operating system has enabled. */
cpu_features cpu_detect(void);

#endif
