/* Known-answer tests, run at load: emulators do get these instructions wrong. */
#ifndef FASTAES_KERNELS_SELF_TEST_H
#define FASTAES_KERNELS_SELF_TEST_H

#include "operations.h"

/* The memory that the tests borrow. It needs no alignment, and no secret gets into it. */
enum { SELF_TEST_BYTES = 28 * 1024 };

bool kernel_self_test(const struct kernel *kernel, operation_set operations, void *workspace);

#endif
