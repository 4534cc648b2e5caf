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
    WORKLOAD_BRIEF,   /* about 2 KB in all */
    WORKLOAD_SAMPLED, /* 300 KB: every instruction of every generated routine */
    WORKLOAD_FULL,    /* 3 MB: every tail as well */
};

struct workload {
    struct {
        uint8_t key[32];
        uint8_t plaintext[WORKLOAD_MAX_TEXT_BYTES];
        uint8_t forgery[BLOCK_BYTES]; /* XORed onto a tag: where it goes wrong is secret too */
    } secrets;
    block tag;        /* as the caller last received or presented it */
    const char *call; /* the latest, and the length of its message */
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

/* Bails out if a call has the wrong outcome. `watcher` may be NULL. */
void workload_run(const struct host *host, enum workload_size size, const struct watcher *watcher);

#endif
