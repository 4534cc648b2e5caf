#include "software_aes.h"

#include "kernels/cpu.h"
#include "kernels/simd/aes.h"

SOFTWARE_AES_PARTS(avx2, CPU_SSSE3 | CPU_AVX | CPU_AVX2, 32, 6);
SOFTWARE_AES_PARTS(ssse3, CPU_SSSE3, 16, 6);
