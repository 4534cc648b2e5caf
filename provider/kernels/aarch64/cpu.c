#include "kernels/cpu.h"

#include "kernels/timing_mode.h"

#include <sys/auxv.h>

/* Linux has reported it since 4.17, but older C libraries have no name for it. */
#ifndef HWCAP_DIT
#define HWCAP_DIT (1 << 24)
#endif

atomic_bool cpu_has_dit;

cpu_features cpu_detect(void)
{
    unsigned long hwcap = getauxval(AT_HWCAP);

    /* Unreadable, as in a static program without /proc. This leaves AES to OpenSSL. */
    if (hwcap == 0)
        return CPU_AES;
    atomic_store_explicit(&cpu_has_dit, (hwcap & HWCAP_DIT) != 0, memory_order_relaxed);
    return (hwcap & HWCAP_ASIMD ? CPU_NEON : 0U) | (hwcap & HWCAP_AES ? CPU_AES : 0U) |
           (hwcap & HWCAP_PMULL ? CPU_CLMUL : 0U) | (hwcap & HWCAP_SHA3 ? CPU_SHA3 : 0U) |
           (hwcap & HWCAP_DIT ? CPU_DIT : 0U);
}

const char *const cpu_mask_variable = "OPENSSL_armcap";

/* The mask lists what stays, in bits of OpenSSL's own. */
cpu_features cpu_left_by_mask(const char *mask)
{
    enum { NEON = 1 << 0, AES = 1 << 2, PMULL = 1 << 5, SHA3 = 1 << 11 };
    uint64_t bits = cpu_mask_number(mask);

    return (bits & NEON ? CPU_NEON : 0U) | (bits & AES ? CPU_AES : 0U) |
           (bits & PMULL ? CPU_CLMUL : 0U) | (bits & SHA3 ? CPU_SHA3 : 0U) | CPU_DIT;
}
