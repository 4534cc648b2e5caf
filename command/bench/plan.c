#include "plan.h"

#include "fatal.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 16 };

/* Käsper and Schwabe's "simple Imix": seven packets of 40 bytes, four of 576 and one of 1500. */
static const size_t imix[MAX_MESSAGES] = {40, 576, 40, 40, 576, 40, 1500, 40, 576, 40, 40, 576};

const struct trial *plan_find(const struct plan *plan, const struct cipher *cipher,
                              const struct operation *operation, size_t size)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct trial *trial = &plan->trials[i];

        if (trial->cipher == cipher && trial->operation == operation && trial->size == size)
            return trial;
    }
    return NULL;
}

void plan_add(struct plan *plan, const struct contender *contender, const struct cipher *cipher,
              const struct operation *operation, size_t size)
{
    struct trial trial = {contender, cipher, operation, .size = operation->no_size ? 0 : size};

    if (!operation->suits(cipher, trial_message_bytes(&trial, 0)) ||
        plan_find(plan, cipher, operation, trial.size) != NULL)
        return;
    trial.peer = libcrypto.EVP_CIPHER_fetch(plan->peer->library, cipher->name, NULL);
    (void)libcrypto_take_error();
    if (trial.peer == NULL && plan->needs_peers)
        return;
    plan->trials = realloc(plan->trials, (plan->count + 1) * sizeof *plan->trials);
    if (plan->trials == NULL)
        fatal("out of memory");
    plan->trials[plan->count++] = trial;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        libcrypto.EVP_CIPHER_free(plan->trials[i].peer);
    free(plan->trials);
}

size_t trial_sides(const struct trial *trial)
{
    return trial->peer != NULL ? SIDES : 1;
}

size_t trial_messages(const struct trial *trial)
{
    return trial->size == IMIX ? MAX_MESSAGES : 1;
}

size_t trial_message_bytes(const struct trial *trial, size_t index)
{
    size_t bytes = trial->size == IMIX ? imix[index] : trial->size;

    return trial->cipher->whole_blocks ? round_up(bytes, BLOCK_BYTES) : bytes;
}

double trial_mean_bytes(const struct trial *trial)
{
    size_t total = 0;

    for (size_t i = 0; i < trial_messages(trial); i++)
        total += trial_message_bytes(trial, i);
    return (double)total / (double)trial_messages(trial);
}
