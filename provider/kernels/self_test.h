/* Known-answer tests, run at load: emulators do get these instructions wrong. */
#ifndef FASTAES_KERNELS_SELF_TEST_H
#define FASTAES_KERNELS_SELF_TEST_H

#include "operations.h"

/* The memory that the tests borrow. It needs no alignment, and no secret gets into it. */
enum { SELF_TEST_BYTES = 28 * 1024 };

bool kernel_self_test(const struct kernel *kernel, operation_set operations, void *workspace);

/* The rest is for test/kernels/known_answers.c, which works out the answers from the standards. */

/* A run has one key. A full one reaches each routine's widest path, and a brief one does not. */
enum self_test_run { FULL_256, FULL_192, FULL_128, BRIEF_192, BRIEF_128, SELF_TEST_RUNS };

/* There is a check for each aes_operation, and then these. */
enum {
    CHECK_GHASH = AES_OPERATIONS,
    CHECK_POLYVAL,
    CHECK_STITCH, /* four, in the order of gcm_stitch.crypt */
    SELF_TEST_CHECKS = CHECK_STITCH + 4
};

/* Gives the digest of each check, in the workspace, or 0 if these operations do not need it. */
const uint64_t *self_test_digests(const struct kernel *kernel, operation_set operations,
                                  enum self_test_run run, void *workspace);

#endif
