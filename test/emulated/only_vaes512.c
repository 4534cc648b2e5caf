/* Confines a test program to the translated kernel, or skips it where that is of no use. */
#include "kernels/cpu.h"

#include <stdio.h>
#include <stdlib.h>

cpu_features real_features(void) __asm__("__real_cpu_detect");

static void skip_if(int condition, const char *reason)
{
    if (condition) {
        printf("1..0 # SKIP %s\n", reason);
        exit(EXIT_SUCCESS);
    }
}

__attribute__((constructor)) static void choose_vaes512(void)
{
    cpu_features missing = ~real_features();

    skip_if((missing & (CPU_AVX512 | CPU_VAES | CPU_VPCLMUL)) == 0,
            "this CPU runs the real vaes512 in the other suites");
    skip_if((missing & (CPU_AVX2 | CPU_AES | CPU_CLMUL)) != 0,
            "the translated vaes512 needs AVX2, AES-NI and PCLMULQDQ");
    if (setenv("FASTAES_TEST_KERNEL", "vaes512", 1) != 0)
        abort();
}
