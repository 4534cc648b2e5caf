#include "ghash.h"

#include "kernels/cpu.h"
#include "kernels/simd/ghash.h"

SHUFFLE_GHASH_PART(avx2, CPU_SSSE3 | CPU_AVX | CPU_AVX2, 32);
SHUFFLE_GHASH_PART(ssse3, CPU_SSSE3, 16);
KASPER_SCHWABE_GHASH_PART(ssse3, CPU_SSSE3, masked);

#ifdef FASTAES_LEAKY_GHASH_TABLE
KASPER_SCHWABE_GHASH_PART(ssse3, CPU_SSSE3, table);
#endif
