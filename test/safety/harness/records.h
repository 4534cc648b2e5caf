/* The workload's TLS records. Each function seals one and opens it again. */
#ifndef FASTAES_TEST_RECORDS_H
#define FASTAES_TEST_RECORDS_H

#include "job.h"

void run_gcm_record(struct job *job);

/* Also opens a record whose padding has a secret length, and in secret is good or bad. */
void run_cbc_record(struct job *job);

#endif
