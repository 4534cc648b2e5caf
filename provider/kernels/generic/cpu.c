#include "kernels/cpu.h"

/* The portable kernel needs nothing. */
cpu_features cpu_detect(void)
{
    return 0;
}

const char *const cpu_mask_variable = NULL;

cpu_features cpu_left_by_mask(const char *mask)
{
    (void)mask;
    return 0;
}
