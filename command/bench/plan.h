/* What to measure, and what came of it. */
#ifndef FASTAES_BENCH_PLAN_H
#define FASTAES_BENCH_PLAN_H

#include "operation.h"
#include "provider.h"

/* A baseline takes the side of fastaes. The peer is the default provider, as a rule. */
enum side { FASTAES, PEER, SIDES };
enum { MAX_MESSAGE_BYTES = 1 << 30, MAX_MESSAGES = 12 };

/* A size that stands for the Internet mix. */
#define IMIX SIZE_MAX

struct cost {
    double seconds; /* for one message */
    double cycles;
    double heap_bytes; /* of one context. A plan measures either this or the others */
};

struct row {
    const struct provider *provider;
    const struct cipher *cipher;
    const struct operation *operation;
    size_t size;      /* 0 for the operations that have none */
    EVP_CIPHER *peer; /* NULL if the peer lacks the cipher */
    struct cost costs[SIDES];
};

/* How the buffers and contexts are laid out, for all rows alike. */
struct conditions {
    size_t contexts;
    size_t offset;
    bool in_place, is_shuffled;
};

struct plan {
    struct conditions conditions;
    const struct provider *peer;
    const char *peer_name;
    bool needs_peers, is_of_heap;
    struct row *rows;
    size_t count;
};

static inline size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* Leaves out what makes no sense or is there already, and under `needs_peers` what has no peer. */
void plan_add(struct plan *plan, const struct provider *provider, const struct cipher *cipher,
              const struct operation *operation, size_t size);

/* Returns NULL if it was left out. */
const struct row *plan_find(const struct plan *plan, const struct cipher *cipher,
                            const struct operation *operation, size_t size);

void plan_free(struct plan *plan);

/* 2, or 1 without a peer. */
size_t row_sides(const struct row *row);

/* The lengths that a row's messages take in turn, rounded up to what the cipher takes. */
size_t row_messages(const struct row *row);
size_t row_message_bytes(const struct row *row, size_t index);
double row_mean_bytes(const struct row *row);

#endif
