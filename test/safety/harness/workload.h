/*
 * Calls that take secrets down every path of the module: in each mode, key set-up, copying, both
 * directions, good and forged tags and padding, and TLS records. Everything public (lengths,
 * addresses, IVs, AAD, verdicts) is the same whichever secrets are chosen. Any CPU.
 */
#ifndef FASTAES_TEST_WORKLOAD_H
#define FASTAES_TEST_WORKLOAD_H

#include "job.h"

enum { WORKLOAD_VARIANTS = 3 };

enum workload_size {
    WORKLOAD_BRIEF,   /* two short lengths */
    WORKLOAD_SAMPLED, /* three dozen lengths, up to the longest */
    WORKLOAD_FULL,    /* every short length, and many long ones */
};

/* Random, all zeros, or all ones. Only under the zero key do the counters that come from H wrap. */
void workload_choose_secrets(unsigned variant);

/* Full for two kernels. The others differ mostly in generated code, which the build checks. */
static inline enum workload_size workload_size_for(const struct kernel_case *each)
{
    return shows_most_c(each) && !is_light_run() ? WORKLOAD_FULL : WORKLOAD_SAMPLED;
}

/*
 * A job is one context with its messages. Jobs count from 0, and do not affect each other. The
 * first are the modes' shortest messages, in the order of enum mode_id.
 */
size_t workload_jobs(enum workload_size size);

/* Bails out on a wrong outcome. Returns false if no job has this number. `watcher` may be NULL. */
bool workload_run_job(const struct host *host, size_t number, const struct watcher *watcher);

/* Runs the first workload_jobs(size). */
void workload_run(const struct host *host, enum workload_size size, const struct watcher *watcher);

#endif
