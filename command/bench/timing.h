/* Times the rows of a plan. */
#ifndef FASTAES_BENCH_TIMING_H
#define FASTAES_BENCH_TIMING_H

#include "plan.h"

/* Fills in the costs, in about this many seconds. Shows progress if stderr is a terminal. */
void time_plan(struct plan *plan, double seconds);

#endif
