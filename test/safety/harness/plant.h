/* Plants a fault in a loaded module, to show that a checker finds it. */
#ifndef FASTAES_TEST_PLANT_H
#define FASTAES_TEST_PLANT_H

#include "host.h"

/* What the kernel's CTR routine has just been called with. */
struct ctr_call {
    struct aes_key *key;
    const uint8_t *in;
    uint8_t *out;
    size_t bytes;
};

typedef void fault_fn(const struct ctr_call *call);

struct fault {
    const char *name;
    fault_fn *commit;
};

/* Starts the provider with a kernel that commits the fault after each call of its CTR routine. */
void host_start_faulty(struct host *host, fault_fn *fault);

/* Sixteen bytes of an expanded key that every layout fills with secrets. */
static inline const volatile uint8_t *some_round_key(const struct ctr_call *call)
{
    return (const uint8_t *)call->key + call->key->bytes_used / 32 * BLOCK_BYTES;
}

/* For the checks of constant time. */
fault_fn branch_on_key, index_by_key;

/* `ghash = table`, which those checks must flag. */
bool is_leaky_by_design(const struct kernel_case *each);

#endif
