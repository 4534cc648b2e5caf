/* The self-test at load notices a fault in any routine, and runs with its keys fully grown. */
#include "kernels/self_test.h"
#include "each_kernel.h"
#include "key_box.h"
#include "spies.h"
#include "tap.h"

#include <string.h>

enum { LONG_BYTES = 256 * 1024 };

/* How far the lazily built tables, which only the widest paths use, have grown. */
struct growth {
    uint32_t aes, hash;
};

static const char *faulty_routine = "";
static uint32_t faulty_rounds;
static size_t calls, bytes_run;
static struct growth seen;

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static void spoil_and_measure(const struct spied_call *call)
{
    bytes_run += call->bytes;
    if (call->aes_key != NULL)
        seen.aes = larger(seen.aes, call->aes_key->bytes_used);
    if (call->hash_key != NULL)
        seen.hash = larger(seen.hash, call->hash_key->bytes_used);
    if (strcmp(call->name, faulty_routine) != 0 ||
        (call->aes_key != NULL && call->aes_key->rounds != faulty_rounds))
        return;
    calls++;
    if (call->out == NULL) {
        for (size_t i = BLOCK_BYTES; call->aes_key != NULL && i < call->aes_key->bytes_used; i++)
            if (i % BLOCK_BYTES == 8)
                ((uint8_t *)call->aes_key)[i] ^= 1;
    } else {
        call->out[call->aes_key != NULL ? call->bytes - 1 : BLOCK_BYTES - 1] ^= 0x80;
    }
}

static bool passes_with(const struct kernel *kernel, operation_set tested, const char *fault)
{
    static uint8_t workspace[SELF_TEST_BYTES + 1];
    struct kernel spied = spied_kernel(kernel, spoil_and_measure);

    memset(workspace, 0xa7, sizeof workspace);
    faulty_routine = fault;
    calls = bytes_run = 0;
    seen = (struct growth){0};
    return kernel_self_test(&spied, tested, workspace + 1);
}

static struct growth growth_for_long_message(const struct kernel *kernel)
{
    static uint8_t text[LONG_BYTES];
    struct key_box keys = key_box_new(kernel, true);
    struct chain_state counter = {0};

    kernel->aes->expand_key(keys.aes, text, 32);
    aes_run(kernel->aes, AES_CTR32_PUBLIC, keys.aes, &counter, text, text, sizeof text);
    kernel->ghash->set_key(keys.hash, &counter.chain);
    ghash_prepare(kernel->ghash, keys.hash, sizeof text);

    struct growth growth = {keys.aes->bytes_used, keys.hash->bytes_used};

    key_box_free(&keys);
    return growth;
}

/* The least that has to be asked for to have this operation tested. */
static operation_set set_for(const struct operation *operation)
{
    if (operation->owner == OF_AES_PART)
        return OPERATION(operation->aes);
    return OPERATION(operation->formula == FORMULA_GHASH_REVERSED ? POLYVAL_OPERATION
                                                                  : GCM_OPERATIONS);
}

static bool notices(const struct kernel *kernel, operation_set tested, const char *fault)
{
    bool is_noticed = passes_with(kernel, tested, "") && !passes_with(kernel, tested, fault);

    if (!is_noticed)
        tap_note("%s was spoiled %zu times", fault, calls);
    return is_noticed;
}

static bool notices_each_fault(const struct kernel *kernel)
{
    const operation_set gcm = OPERATION(GCM_OPERATIONS);
    bool all = notices(kernel, OPERATION(AES_ECB_DECRYPT), "invert_key") &&
               notices(kernel, OPERATION(AES_ECB_ENCRYPT), "expand_key");

    for (const struct operation *row = operations; row < operations + OPERATION_ROWS; row++)
        if (own_routine(kernel, row) != NULL)
            all &= notices(kernel, set_for(row), row->name);
    if (kernel->stitch != NULL)
        all &= notices(kernel, gcm, "tag") &&
               (kernel->stitch->set_keys == NULL || notices(kernel, gcm, "set_keys"));
    return all;
}

static void check_kernel(const struct kernel_case *each)
{
    const struct kernel *kernel = &each->kernel;
    struct growth full = growth_for_long_message(kernel);

    tap_ok(passes_with(kernel, ALL_OPERATIONS, ""), "%s: passes", each->label);
    tap_ok(seen.aes >= full.aes && seen.hash == full.hash,
           "%s: builds every table that 256 KiB would", each->label);
    for (faulty_rounds = 10; faulty_rounds <= 14; faulty_rounds += 2)
        tap_ok(notices_each_fault(kernel), "%s: fails with a wrong bit from any routine in AES-%u",
               each->label, 32 * (faulty_rounds - 6));
    tap_ok(passes_with(kernel, OPERATION(AES_CTR32), "") && bytes_run < 3 * 2048,
           "%s: spends nothing on what is not offered", each->label);
}

int main(void)
{
    for_each_kernel(check_kernel);
    return tap_done();
}
