/* Prints the results to stdout. */
#ifndef FASTAES_BENCH_REPORT_H
#define FASTAES_BENCH_REPORT_H

#include "plan.h"

/* The CPU, the OpenSSL release and any unusual conditions. */
void report_heading(const struct plan *plan);
void report_table(const struct plan *plan);
void report_json(const struct plan *plan);

#endif
