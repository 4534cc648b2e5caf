#include "kernels/cpu.h"

#include <sys/auxv.h>

/* Linux's bits in AT_HWCAP and in AT_HWCAP2, which C libraries name in different ways. */
enum { HAS_NEON = 1 << 12, HAS_AES = 1 << 0 };

cpu_features cpu_detect(void)
{
    unsigned long hwcap = getauxval(AT_HWCAP);

    /* Unreadable, as in a static program without /proc. This leaves AES to OpenSSL. */
    if (hwcap == 0)
        return CPU_AES;
    return (hwcap & HAS_NEON ? CPU_NEON : 0U) | (getauxval(AT_HWCAP2) & HAS_AES ? CPU_AES : 0U);
}

const char *const cpu_mask_variable = "OPENSSL_armcap";

/* The mask lists what stays, in bits of OpenSSL's own. */
cpu_features cpu_left_by_mask(const char *mask)
{
    enum { NEON = 1 << 0, AES = 1 << 2 };
    uint64_t bits = cpu_mask_number(mask);

    return (bits & NEON ? CPU_NEON : 0U) | (bits & AES ? CPU_AES : 0U);
}
