#include "kernels/cpu.h"

#include <stdbool.h>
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
