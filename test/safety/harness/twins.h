/*
 * Runs the same code in processes that differ only in the workload's secrets. Whatever they then
 * observe differently depends on a secret, in whichever form a kernel keeps it.
 */
#ifndef FASTAES_TEST_TWINS_H
#define FASTAES_TEST_TWINS_H

#include <stdint.h>

/*
 * Notes the first difference and returns its `what`, or NULL if there is none. Bails out if `run`
 * crashes or observes nothing.
 */
const char *twins_difference(void (*run)(void));

/* For `run`, also in a signal handler. `what` is a static string, and `where` says which or where.
 */
void twins_observe(const char *what, uint64_t where, uint64_t value);

#endif
