#include "kernels/cpu.h"

/* The portable kernel needs nothing. */
cpu_features cpu_detect(void)
{
    return 0;
}
