/* The series of trials that every routine must pass. */
#ifndef FASTAES_TEST_SWEEPS_H
#define FASTAES_TEST_SWEEPS_H

#include "trial.h"

enum { SWEEPS = 6 };

extern const struct sweep {
    bool (*run)(void);
    const char *name;
} sweeps[SWEEPS];

bool sweep_passes(const struct sweep *sweep, const struct kernel *kernel, enum routine routine);

#endif
