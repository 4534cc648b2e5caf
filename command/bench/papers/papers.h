/* The papers' comparisons, measured afresh and printed beside the published figures. */
#ifndef FASTAES_BENCH_PAPERS_H
#define FASTAES_BENCH_PAPERS_H

#include "plan.h"

/* Each paper's table takes those of `kernels` that use its method. */
void papers_plan(struct plan *plan, const char *module, const struct list *kernels);
void papers_report(const struct plan *plan);

#endif
