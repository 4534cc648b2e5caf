#include "kernels/cpu.h"

#include <cpuid.h>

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

static cpu_features of_leaf_1(uint32_t ecx)
{
    return feature_if(ecx, bit_AES, CPU_AES) | feature_if(ecx, bit_PCLMUL, CPU_CLMUL) |
           feature_if(ecx, bit_SSSE3, CPU_SSSE3) | feature_if(ecx, bit_SSE4_1, CPU_SSE41) |
           feature_if(ecx, bit_AVX, CPU_AVX);
}

static cpu_features of_leaf_7(uint32_t ebx, uint32_t ecx)
{
    return feature_if(ebx, bit_AVX2, CPU_AVX2) | feature_if(ecx, bit_VAES, CPU_VAES) |
           feature_if(ecx, bit_VPCLMULQDQ, CPU_VPCLMUL) |
           feature_if(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512VL | bit_BMI2, CPU_AVX512);
}

cpu_features cpu_detect(void)
{
    struct cpuid_leaf basic = {0};
    struct cpuid_leaf extended = {0};

    /* A hypervisor traps each CPUID, so ask as little as possible. Leaf 1 always exists. */
    __cpuid(1, basic.eax, basic.ebx, basic.ecx, basic.edx);

    uint32_t saved = has_all(basic.ecx, bit_OSXSAVE) ? fastaes_read_xcr0() : 0;
    cpu_features features = of_leaf_1(basic.ecx);

    if (!has_all(saved, SAVES_YMM) || !has_all(basic.ecx, bit_AVX))
        return features & ~(cpu_features)CPU_AVX;
    (void)__get_cpuid_count(7, 0, &extended.eax, &extended.ebx, &extended.ecx, &extended.edx);
    features |= of_leaf_7(extended.ebx, extended.ecx);
    return has_all(saved, SAVES_ZMM) ? features : features & ~(cpu_features)CPU_AVX512;
}

const char *const cpu_mask_variable = "OPENSSL_ia32cap";

/* A word lists the bits that stay, or after a tilde those that go. */
static uint64_t bits_left_by(const char *word)
{
    return word[0] == '~' ? ~cpu_mask_number(word + 1) : cpu_mask_number(word);
}

/*
 * The first word is EDX and ECX of leaf 1, and the second, after a colon, EBX and ECX of leaf 7.
 * As in OpenSSL, an empty first word hides nothing, a missing second one hides all of its leaf, and
 * taking FXSR away takes AES-NI, PCLMULQDQ and AVX along.
 */
cpu_features cpu_left_by_mask(const char *mask)
{
    uint64_t first = mask[0] == ':' ? UINT64_MAX : bits_left_by(mask);
    cpu_features left = of_leaf_1((uint32_t)(first >> 32));

    if (mask[0] == '~' && !has_all((uint32_t)first, bit_FXSAVE))
        left &= CPU_SSSE3 | CPU_SSE41;
    while (*mask != '\0' && *mask != ':')
        mask++;

    uint64_t second = *mask == ':' ? bits_left_by(mask + 1) : 0;

    return left | of_leaf_7((uint32_t)second, (uint32_t)(second >> 32));
}
