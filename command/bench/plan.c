#include "plan.h"

#include "fatal.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct cipher ciphers[CIPHERS] = {
    {"aes-128-gcm", true},  {"aes-192-gcm", true},  {"aes-256-gcm", true},
    {"aes-128-ctr", false}, {"aes-192-ctr", false}, {"aes-256-ctr", false},
};

const char *const operation_names[OPERATIONS] = {"encrypt", "decrypt", "fresh",
                                                 "hash",    "key",     "iv"};

/* Käsper and Schwabe's "simple Imix": seven packets of 40 bytes, four of 576 and one of 1500. */
static const size_t imix[] = {40, 576, 40, 40, 576, 40, 1500, 40, 576, 40, 40, 576};

const struct cipher *cipher_named(const char *name)
{
    for (size_t i = 0; i < CIPHERS; i++)
        if (strcasecmp(name, ciphers[i].name) == 0)
            return &ciphers[i];
    usage_error("no cipher \"%s\": there are aes-128, aes-192 and aes-256, with -gcm or -ctr",
                name);
}

enum operation operation_named(const char *name)
{
    for (enum operation operation = ENCRYPT; operation < OPERATIONS; operation++)
        if (strcmp(name, operation_names[operation]) == 0)
            return operation;
    usage_error("no operation \"%s\": there are encrypt, decrypt, fresh, hash, key and iv", name);
}

const struct trial *plan_find(const struct plan *plan, const struct contender *fastaes,
                              const struct cipher *cipher, enum operation operation, size_t size)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct trial *trial = &plan->trials[i];

        if (trial->contenders[FASTAES] == fastaes && trial->cipher == cipher &&
            trial->operation == operation && trial->size == size)
            return trial;
    }
    return NULL;
}

void plan_add(struct plan *plan, const struct contender *fastaes, const struct cipher *cipher,
              enum operation operation, size_t size)
{
    if (operation == SET_KEY || operation == SET_IV)
        size = 0;
    if ((operation == HASH && !cipher->is_gcm) ||
        plan_find(plan, fastaes, cipher, operation, size) != NULL)
        return;
    plan->trials = realloc(plan->trials, (plan->count + 1) * sizeof *plan->trials);
    if (plan->trials == NULL)
        fatal("out of memory");
    plan->trials[plan->count++] = (struct trial){.cipher = cipher,
                                                 .operation = operation,
                                                 .size = size,
                                                 .contenders = {fastaes, plan->peer}};
}

size_t trial_messages(const struct trial *trial)
{
    return trial->size == IMIX ? sizeof imix / sizeof imix[0] : 1;
}

size_t trial_message_bytes(const struct trial *trial, size_t index)
{
    return trial->size == IMIX ? imix[index] : trial->size;
}

double trial_mean_bytes(const struct trial *trial)
{
    size_t total = 0;

    for (size_t i = 0; i < trial_messages(trial); i++)
        total += trial_message_bytes(trial, i);
    return (double)total / (double)trial_messages(trial);
}
