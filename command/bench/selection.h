/* Turns the options into the rows of an ordinary run. */
#ifndef FASTAES_BENCH_ROWS_H
#define FASTAES_BENCH_ROWS_H

#include "options.h"

void rows_plan(struct plan *plan, const struct options *options);

#endif
