#include "plan.h"

#include "fatal.h"

#include <stdlib.h>

/* Käsper and Schwabe's "simple Imix": seven packets of 40 bytes, four of 576 and one of 1500. */
static const size_t imix[MAX_MESSAGES] = {40, 576, 40, 40, 576, 40, 1500, 40, 576, 40, 40, 576};

const struct row *plan_find(const struct plan *plan, const struct cipher *cipher,
                            const struct operation *operation, size_t size)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct row *row = &plan->rows[i];

        if (row->cipher == cipher && row->operation == operation && row->size == size)
            return row;
    }
    return NULL;
}

void plan_add(struct plan *plan, const struct provider *provider, const struct cipher *cipher,
              const struct operation *operation, size_t size)
{
    struct row row = {provider, cipher, operation, .size = operation->no_size ? 0 : size};

    if (!operation->suits(cipher, row_message_bytes(&row, 0)) ||
        plan_find(plan, cipher, operation, row.size) != NULL)
        return;
    row.peer = libcrypto.EVP_CIPHER_fetch(plan->peer->library, cipher->name, NULL);
    (void)libcrypto_take_error();
    if (row.peer == NULL && plan->needs_peers)
        return;
    plan->rows = realloc(plan->rows, (plan->count + 1) * sizeof *plan->rows);
    if (plan->rows == NULL)
        fatal("out of memory");
    plan->rows[plan->count++] = row;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        libcrypto.EVP_CIPHER_free(plan->rows[i].peer);
    free(plan->rows);
}

size_t row_sides(const struct row *row)
{
    return row->peer != NULL ? SIDES : 1;
}

size_t row_messages(const struct row *row)
{
    return row->size == IMIX ? MAX_MESSAGES : 1;
}

size_t row_message_bytes(const struct row *row, size_t index)
{
    size_t bytes = row->size == IMIX ? imix[index] : row->size;

    return row->operation->takes_any_length ? bytes : round_up(bytes, row->cipher->unit_bytes);
}

double row_mean_bytes(const struct row *row)
{
    size_t total = 0;

    for (size_t i = 0; i < row_messages(row); i++)
        total += row_message_bytes(row, i);
    return (double)total / (double)row_messages(row);
}
