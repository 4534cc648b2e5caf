/* The CPU features that kernels ask for. */
#ifndef FASTAES_KERNELS_CPU_H
#define FASTAES_KERNELS_CPU_H

#include "kernel.h"

/* Each feature's constant, its bit, and the name that `fastaes status` prints. */
#define EACH_CPU_FEATURE(FEATURE)                                                                  \
    FEATURE(CPU_AES, 0, "aes")     /* AES-NI, or the AES of Arm or POWER8 */                       \
    FEATURE(CPU_CLMUL, 1, "clmul") /* PCLMULQDQ, or Arm's PMULL */                                 \
    FEATURE(CPU_SSSE3, 2, "ssse3")                                                                 \
    FEATURE(CPU_SSE41, 3, "sse4.1")                                                                \
    FEATURE(CPU_AVX, 4, "avx")                                                                     \
    FEATURE(CPU_AVX2, 5, "avx2")                                                                   \
    FEATURE(CPU_VAES, 6, "vaes")                                                                   \
    FEATURE(CPU_VPCLMUL, 7, "vpclmulqdq")                                                          \
    FEATURE(CPU_AVX512, 8, "avx512") /* F, BW and VL, with BMI2 */                                 \
    FEATURE(CPU_NEON, 9, "neon")                                                                   \
    FEATURE(CPU_SHA3, 10, "sha3")                                                                  \
    FEATURE(CPU_DIT, 11, "dit")                                                                    \
    FEATURE(CPU_ALTIVEC, 12, "altivec")

#define CPU_FEATURE_CONSTANT(constant, bit, name) constant = 1 << (bit),
enum { EACH_CPU_FEATURE(CPU_FEATURE_CONSTANT) };

/* What this CPU has and the operating system has enabled. */
cpu_features cpu_detect(void);

#endif
