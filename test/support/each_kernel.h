/* Walks the kernel table, so that a new row joins every test. */
#ifndef FASTAES_TEST_EACH_KERNEL_H
#define FASTAES_TEST_EACH_KERNEL_H

#include "kernels/table.h"

struct kernel_case {
    struct kernel kernel;
    char label[64];
    bool can_be_forced; /* by these values of FASTAES_KERNEL and FASTAES_GHASH */
    const char *kernel_setting;
    const char *ghash_setting;
};

/*
 * Visits each row with each GHASH method that it has, and reports a skip for what this CPU cannot
 * run. FASTAES_TEST_KERNEL=NAME leaves out the rows of other names, and FASTAES_TEST_GHASH=SETTING
 * the other methods.
 */
void for_each_kernel(void (*visit)(const struct kernel_case *));

/* Rows share parts. This is true once for each. */
bool is_first_sight(const void *part);

/* FASTAES_TEST_LIGHT=1 asks for a sample of the cases, for emulators and valgrind. */
bool is_light_run(void);

#endif
