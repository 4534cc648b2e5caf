#include "software_aes.h"

#include "kernels/cpu.h"
#include "kernels/simd/aes.h"

DECLARE_SOFTWARE_AES(avx2);
BITSLICED_AES_PART(avx2, CPU_SSSE3 | CPU_AVX | CPU_AVX2, 32, 6);

DECLARE_SOFTWARE_AES(ssse3);
BITSLICED_AES_PART(ssse3, CPU_SSSE3, 16, 6);
VPERM_AES_PART(ssse3, CPU_SSSE3);
