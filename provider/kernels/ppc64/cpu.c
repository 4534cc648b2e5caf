#include "kernels/cpu.h"

#include <sys/auxv.h>

/* Linux's bits in AT_HWCAP and in AT_HWCAP2. */
enum { HAS_ALTIVEC = 1 << 28, HAS_VECTOR_CRYPTO = 1 << 25 };

cpu_features cpu_detect(void)
{
    unsigned long hwcap = getauxval(AT_HWCAP);
    bool has_aes = (getauxval(AT_HWCAP2) & HAS_VECTOR_CRYPTO) != 0;

    /* With nothing readable, as in a static program without /proc, AES is left to OpenSSL. */
    return (hwcap & HAS_ALTIVEC ? CPU_ALTIVEC : 0U) | (has_aes || hwcap == 0 ? CPU_AES : 0U);
}

const char *const cpu_mask_variable = "OPENSSL_ppccap";

/* The mask lists what stays, in bits of OpenSSL's own. */
cpu_features cpu_left_by_mask(const char *mask)
{
    enum { ALTIVEC = 1 << 1, VECTOR_CRYPTO = 1 << 2 };
    uint64_t bits = cpu_mask_number(mask);

    return (bits & ALTIVEC ? CPU_ALTIVEC : 0U) | (bits & VECTOR_CRYPTO ? CPU_AES : 0U);
}
