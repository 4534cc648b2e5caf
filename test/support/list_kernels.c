/* For tests in Perl: prints "KERNEL GHASH" for each pair of settings that this CPU runs. */
#include "each_kernel.h"

#include <stdio.h>

static void print_settings(const struct kernel_case *each)
{
    if (each->can_be_forced)
        printf("%s %s\n", each->kernel_setting, each->ghash_setting);
}

int main(void)
{
    for_each_kernel(print_settings);
    return 0;
}
