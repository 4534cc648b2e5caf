/* kernel_select as the module calls it when it offers every mode. */
#ifndef FASTAES_TEST_SELECTING_H
#define FASTAES_TEST_SELECTING_H

#include "kernels/select.h"

static inline enum selection_outcome select_for_all_modes(struct selection *selection,
                                                          cpu_features cpu,
                                                          const char *kernel_setting,
                                                          const char *ghash_setting)
{
    static uint8_t workspace[SELF_TEST_BYTES];

    return kernel_select(selection, &(struct kernel_request){cpu, kernel_setting, ghash_setting,
                                                             ALL_OPERATIONS, workspace, 0});
}

#endif
