/* Times the trials, on machines whose speed changes from one moment to the next. */
#ifndef FASTAES_BENCH_RACE_H
#define FASTAES_BENCH_RACE_H

#include "plan.h"

/* Fills in the costs, in about this many seconds. Shows progress if stderr is a terminal. */
void race(struct plan *plan, double seconds);

#endif
