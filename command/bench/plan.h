/* What to measure, and what came of it. */
#ifndef FASTAES_BENCH_PLAN_H
#define FASTAES_BENCH_PLAN_H

#include "contender.h"

#include <stdbool.h>
#include <stdint.h>

enum operation { ENCRYPT, DECRYPT, FRESH, HASH, SET_KEY, SET_IV, OPERATIONS };
enum side { FASTAES, DEFAULT, SIDES };
enum { CIPHERS = 6, MAX_MESSAGE_BYTES = 1 << 30 };

/* A size that stands for the Internet mix. */
#define IMIX SIZE_MAX

struct cipher {
    const char *name;
    bool is_gcm;
};

struct cost {
    double seconds; /* for one message */
    double cycles;
};

struct trial {
    const struct cipher *cipher;
    enum operation operation;
    size_t size; /* 0 for the operations that have none */
    const struct contender *contenders[SIDES];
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
    struct trial *trials;
    size_t count;
};

extern const struct cipher ciphers[CIPHERS];
extern const char *const operation_names[OPERATIONS];

const struct cipher *cipher_named(const char *name);
enum operation operation_named(const char *name);

/* Leaves out what makes no sense or is there already. */
void plan_add(struct plan *plan, const struct contender *fastaes, const struct cipher *cipher,
              enum operation operation, size_t size);
const struct trial *plan_find(const struct plan *plan, const struct contender *fastaes,
                              const struct cipher *cipher, enum operation operation, size_t size);

/* The lengths that a trial's messages take in turn. */
size_t trial_messages(const struct trial *trial);
size_t trial_message_bytes(const struct trial *trial, size_t index);
double trial_mean_bytes(const struct trial *trial);

#endif
