/* A known-answer test, run at load: emulators do get these instructions wrong. */
#ifndef FASTAES_KERNELS_SELF_TEST_H
#define FASTAES_KERNELS_SELF_TEST_H

#include "kernel.h"

enum self_test_result { SELF_TEST_PASSED, SELF_TEST_FAILED, SELF_TEST_NO_MEMORY };

enum self_test_result kernel_self_test(const struct kernel *kernel);

#endif
