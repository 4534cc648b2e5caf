/* The workload's plain messages, in any mode. */
#ifndef FASTAES_TEST_MESSAGES_H
#define FASTAES_TEST_MESSAGES_H

#include "job.h"

/* Seals the job's message, and opens it again. */
void run_message(struct job *job);

/* Seals one message of ten texts. With the longest text, that passes two of OCB's runs. */
void run_long_message(struct job *job);

/* Wraps the text as a key, and unwraps it. */
void run_wrapping(struct job *job);

#endif
