/*
 * Calls that take secrets down every path of the module: key set-up, copying, CTR, both directions
 * of GCM with both kinds of IV, good and forged tags, and TLS 1.2 records. Everything public
 * (lengths, addresses, IVs, AAD, verdicts) is the same whichever secrets are chosen. Any CPU.
 */
#ifndef FASTAES_TEST_WORKLOAD_H
#define FASTAES_TEST_WORKLOAD_H

#include "host.h"

enum { WORKLOAD_MAX_TEXT_BYTES = 15 * 1024, WORKLOAD_VARIANTS = 3 };

enum workload_size {
    WORKLOAD_BRIEF,   /* two short lengths: about 2 KB in all */
    WORKLOAD_SAMPLED, /* forty lengths, up to the longest: 300 KB */
    WORKLOAD_FULL,    /* every short length, and many long ones: 10 MB */
};

struct workload {
    struct {
        uint8_t key[32];
        uint8_t plaintext[WORKLOAD_MAX_TEXT_BYTES];
        uint8_t forgery[BLOCK_BYTES]; /* XORed onto a tag: where it goes wrong is secret too */
    } secrets;
    const uint8_t *tag; /* where the caller receives or presents it */
    const char *call;   /* the latest, and the length of its message */
    size_t text_bytes;
};

extern struct workload workload;

/* Runs right before and right after each call into the module. */
struct watcher {
    void (*before)(void);
    void (*after)(void);
};

/* Random, all zeros, or all ones. Only under the zero key do the counters that come from H wrap. */
void workload_choose_secrets(unsigned variant);

/* A job is one context with its messages. Jobs are numbered from 0, and do not affect each other.
 */
size_t workload_jobs(enum workload_size size);
void workload_run_job(const struct host *host, size_t number, const struct watcher *watcher);

/* Runs the first workload_jobs(size). Bails out on a wrong outcome. `watcher` may be NULL. */
void workload_run(const struct host *host, enum workload_size size, const struct watcher *watcher);

#endif
