/* The CPU features that kernels ask for. */
#ifndef FASTAES_KERNELS_CPU_H
#define FASTAES_KERNELS_CPU_H

#include "kernel.h"

#include <stdbool.h>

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

/* The variable by which an administrator hides features from OpenSSL. NULL if we know of none. */
extern const char *const cpu_mask_variable;

/* The features that this value of the variable leaves to OpenSSL, if the CPU has them. */
cpu_features cpu_left_by_mask(const char *mask);

/* Reads the number at the start of a mask as OpenSSL does: in hex after 0x, and octal after 0. */
static inline uint64_t cpu_mask_number(const char *text)
{
    bool is_hex = text[0] == '0' && (text[1] | 0x20) == 'x';
    unsigned int base = is_hex ? 16 : text[0] == '0' ? 8 : 10;
    uint64_t number = 0;

    for (text += is_hex ? 2 : 0;; text++) {
        unsigned int digit = (unsigned int)(*text <= '9' ? *text - '0' : (*text | 0x20) - 'a' + 10);

        if (digit >= base || (*text > '9' && digit < 10))
            return number;
        number = number * base + digit;
    }
}

#endif
