/* The series of cases that every operation must pass. */
#ifndef FASTAES_TEST_SWEEPS_H
#define FASTAES_TEST_SWEEPS_H

#include "test_case.h"

/* Stops at the first failure, and explains it in TAP notes. */
bool sweeps_pass(const struct route *route);

#endif
