/* Linked with --wrap=cpu_detect, this makes the CPU seem to have what the translator supplies. */
#include "kernels/cpu.h"

cpu_features pretended_features(void) __asm__("__wrap_cpu_detect");
cpu_features real_features(void) __asm__("__real_cpu_detect");

cpu_features pretended_features(void)
{
    return real_features() | CPU_AVX512 | CPU_VAES | CPU_VPCLMUL;
}
