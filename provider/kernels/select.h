/* Turns the `kernel` and `ghash` settings into a kernel that has passed its self-test. */
#ifndef FASTAES_KERNELS_SELECT_H
#define FASTAES_KERNELS_SELECT_H

#include "self_test.h"
#include "table.h"

enum { SELECTION_TEXT_BYTES = 320 };

enum selection_outcome {
    SELECTION_MADE,
    SELECTION_DECLINED, /* OpenSSL's own code suits this CPU better: offer no cipher */
    SELECTION_FAILED,
};

struct selection {
    struct kernel kernel;
    /* "kernel=NAME ghash=NAME" and any remarks, or the reason for a failure. */
    char text[SELECTION_TEXT_BYTES];
    /* The kernels that this CPU can be forced to, fastest first, with commas between them. */
    char choices[SELECTION_TEXT_BYTES];
};

struct kernel_request {
    cpu_features cpu;
    const char *kernel_setting, *ghash_setting;
    operation_set operations; /* those of the modes on offer, which the self-test covers */
    void *workspace;          /* SELF_TEST_BYTES */
    cpu_features hidden;      /* from OpenSSL, and so from `auto`. A named kernel may use them */
};

enum selection_outcome kernel_select(struct selection *selection,
                                     const struct kernel_request *request);

#endif
