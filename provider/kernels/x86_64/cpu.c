#include "kernels/cpu.h"

#include <cpuid.h>
#include <stdbool.h>

/* The register files that the operating system must save, as bits of XCR0. */
enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };

uint32_t fastaes_read_xcr0(void);

struct cpuid_leaf {
    unsigned int eax, ebx, ecx, edx;
};

static bool has_all(uint32_t bits, uint32_t wanted)
{
    return (bits & wanted) == wanted;
}

static cpu_features feature_if(uint32_t bits, uint32_t wanted, cpu_features feature)
{
    return has_all(bits, wanted) ? feature : 0;
}

cpu_features cpu_detect(void)
{
    struct cpuid_leaf basic = {0};
    struct cpuid_leaf extended = {0};

    /* A hypervisor traps each CPUID, so ask as little as possible. Leaf 1 always exists. */
    __cpuid(1, basic.eax, basic.ebx, basic.ecx, basic.edx);

    uint32_t saved = has_all(basic.ecx, bit_OSXSAVE) ? fastaes_read_xcr0() : 0;
    cpu_features features =
        feature_if(basic.ecx, bit_AES, CPU_AES) | feature_if(basic.ecx, bit_PCLMUL, CPU_CLMUL) |
        feature_if(basic.ecx, bit_SSSE3, CPU_SSSE3) | feature_if(basic.ecx, bit_SSE4_1, CPU_SSE41);

    if (!has_all(saved, SAVES_YMM) || !has_all(basic.ecx, bit_AVX))
        return features;
    (void)__get_cpuid_count(7, 0, &extended.eax, &extended.ebx, &extended.ecx, &extended.edx);
    features |= CPU_AVX | feature_if(extended.ebx, bit_AVX2, CPU_AVX2) |
                feature_if(extended.ecx, bit_VAES, CPU_VAES) |
                feature_if(extended.ecx, bit_VPCLMULQDQ, CPU_VPCLMUL);
    if (has_all(saved, SAVES_ZMM))
        features |= feature_if(extended.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512VL | bit_BMI2,
                               CPU_AVX512);
    return features;
}
