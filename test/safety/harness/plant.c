#include "plant.h"

#include <string.h>

static aes_operation_fn *sound_ctr;
static fault_fn *planted;

static void faulty_ctr(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                       size_t bytes)
{
    sound_ctr(key, state, in, out, bytes);
    planted(&(struct ctr_call){key, in, out, bytes});
}

void host_start_faulty(struct host *host, fault_fn *fault)
{
    static struct aes_part faulty;

    host_start_any(host);
    faulty = *host_kernel(host)->aes;
    sound_ctr = faulty.operations[AES_CTR32];
    faulty.operations[AES_CTR32] = faulty.operations[AES_CTR32_PUBLIC] = faulty_ctr;
    planted = fault;
    host_kernel(host)->aes = &faulty;
}

static volatile uint8_t table[256];

void branch_on_key(const struct ctr_call *call)
{
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        if (some_round_key(call)[i] % 2 != 0)
            table[0] = 1;
}

void index_by_key(const struct ctr_call *call)
{
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        table[some_round_key(call)[i]] = 1;
}

bool is_leaky_by_design(const struct kernel_case *each)
{
    return strcmp(each->ghash_setting, "table") == 0;
}
