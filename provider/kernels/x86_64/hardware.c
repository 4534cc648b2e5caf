#include "hardware.h"

#include "kernels/cpu.h"
#include "kernels/hardware.h"

#define AESNI_PARTS(kernel, vector_needs, aes_needs, ghash_needs)                                  \
    HARDWARE_PARTS(kernel, (vector_needs) | (aes_needs), "pclmul", (vector_needs) | (ghash_needs))

enum {
    UP_TO_SSE41 = CPU_SSSE3 | CPU_SSE41,
    UP_TO_AVX = UP_TO_SSE41 | CPU_AVX,
    UP_TO_AVX2 = UP_TO_AVX | CPU_AVX2,
    UP_TO_AVX512 = UP_TO_AVX2 | CPU_AVX512,
};

AESNI_PARTS(vaes512, UP_TO_AVX512, CPU_AES | CPU_VAES, CPU_CLMUL | CPU_VPCLMUL);
AESNI_PARTS(vaes256, UP_TO_AVX2, CPU_AES | CPU_VAES, CPU_CLMUL | CPU_VPCLMUL);
AESNI_PARTS(aesni_avx, UP_TO_AVX, CPU_AES, CPU_CLMUL);
AESNI_PARTS(aesni_sse, UP_TO_SSE41, CPU_AES, CPU_CLMUL);
