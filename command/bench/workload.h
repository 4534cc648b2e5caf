/* The EVP calls of a row, ready to be repeated on either provider. */
#ifndef FASTAES_BENCH_WORKLOAD_H
#define FASTAES_BENCH_WORKLOAD_H

#include "plan.h"

struct workload;

/* Ends the program unless both providers give the same bytes and tags. One may exist at a time. */
struct workload *workload_new(const struct row *row, const struct conditions *conditions);

/* Each repeat is one of each of the row's messages. */
void workload_run(struct workload *workload, enum side side, size_t repeats);

/* What a context holds after one message, with EVP's own part and malloc's overhead. */
double workload_heap_bytes(struct workload *workload, enum side side);

void workload_free(struct workload *workload);

#endif
