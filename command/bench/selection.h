/* Turns the options into the rows of an ordinary run. */
#ifndef FASTAES_BENCH_SELECTION_H
#define FASTAES_BENCH_SELECTION_H

#include "options.h"

void select_rows(struct plan *plan, const struct options *options);

#endif
