/* What to measure, and what came of it. */
#ifndef FASTAES_BENCH_PLAN_H
#define FASTAES_BENCH_PLAN_H

#include "contender.h"
#include "operation.h"

/* A baseline takes the side of fastaes. */
enum side { FASTAES, DEFAULT, SIDES };
enum { MAX_MESSAGE_BYTES = 1 << 30, MAX_MESSAGES = 12 };

/* A size that stands for the Internet mix. */
#define IMIX SIZE_MAX

struct cost {
    double seconds; /* for one message */
    double cycles;
};

struct trial {
    const struct contender *contender;
    const struct cipher *cipher;
    const struct operation *operation;
    size_t size;      /* 0 for the operations that have none */
    EVP_CIPHER *peer; /* the default provider's; NULL if this OpenSSL lacks the cipher */
    struct cost costs[SIDES];
};

/* How the buffers and contexts are laid out, for all trials alike. */
struct conditions {
    size_t contexts;
    size_t offset;
    bool in_place;
};

struct plan {
    struct conditions conditions;
    const struct contender *peer;
    bool needs_peers;
    struct trial *trials;
    size_t count;
};

static inline size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* Leaves out what makes no sense or is there already, and under `needs_peers` what has no peer. */
void plan_add(struct plan *plan, const struct contender *contender, const struct cipher *cipher,
              const struct operation *operation, size_t size);

/* Returns NULL if it was left out. */
const struct trial *plan_find(const struct plan *plan, const struct cipher *cipher,
                              const struct operation *operation, size_t size);

void plan_free(struct plan *plan);

/* 2, or 1 without a peer. */
size_t trial_sides(const struct trial *trial);

/* The lengths that a trial's messages take in turn, rounded up if the cipher needs whole blocks. */
size_t trial_messages(const struct trial *trial);
size_t trial_message_bytes(const struct trial *trial, size_t index);
double trial_mean_bytes(const struct trial *trial);

#endif
