/* The EVP calls of a trial, ready to be repeated on either provider. */
#ifndef FASTAES_BENCH_WORKLOAD_H
#define FASTAES_BENCH_WORKLOAD_H

#include "plan.h"

struct workload;

/* Ends the program unless both providers give the same bytes and tags. One may exist at a time. */
struct workload *workload_new(const struct trial *trial, const struct conditions *conditions);

/* Each repeat is one of each of the trial's messages. */
void workload_run(struct workload *workload, enum side side, size_t repeats);

void workload_free(struct workload *workload);

#endif
