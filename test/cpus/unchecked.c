/* Forces a kernel as if the CPU had every feature, to show what a wrong choice would look like. */
#include "selecting.h"

#include <sys/resource.h>

int main(int argc, char **argv)
{
    struct selection selection;

    if (argc != 2 || setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0)
        return 2;
    return select_for_all_modes(&selection, ~(cpu_features)0, argv[1], "auto") != SELECTION_MADE;
}
