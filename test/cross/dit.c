/* On a CPU with DIT: the bit is set whenever a kernel runs, and the caller gets back what it had.
 */
#include "kernels/timing_mode.h"
#include "tap.h"
#include "workload.h"

static struct kernel real;
static bool caller_sets_dit;
static unsigned kernel_calls, calls_without_dit, changes_left_behind;

static bool dit_is_set(void)
{
    if (fastaes_dit_set() != 0)
        return true;
    fastaes_dit_clear();
    return false;
}

static void note_call(void)
{
    kernel_calls++;
    calls_without_dit += !dit_is_set();
}

#define SPY(name, routine, parameters, arguments)                                                  \
    static void spy_##name parameters                                                              \
    {                                                                                              \
        note_call();                                                                               \
        real.routine arguments;                                                                    \
    }
#define OPERATION_SPY(name, routine)                                                               \
    SPY(name, routine,                                                                             \
        (struct aes_key * key, void *state, const uint8_t *in, uint8_t *out, size_t bytes),        \
        (key, state, in, out, bytes))

SPY(expand_key, aes->expand_key, (struct aes_key * key, const uint8_t *material, size_t bytes),
    (key, material, bytes))
OPERATION_SPY(ctr, aes->operations[AES_CTR32])
SPY(set_key, ghash->set_key, (struct hash_key * key, const block *h), (key, h))
SPY(extend, ghash->extend, (struct hash_key * key, size_t bytes), (key, bytes))
SPY(absorb, ghash->absorb,
    (const struct hash_key *key, block *hash, const uint8_t *data, size_t bytes),
    (key, hash, data, bytes))
OPERATION_SPY(encrypt, stitch->crypt[ENCRYPT][0])
OPERATION_SPY(decrypt, stitch->crypt[DECRYPT][0])
SPY(tag, stitch->tag, (const struct aes_key *key, const struct gcm_state *state, block *tag),
    (key, state, tag))

static void plant_spies(struct kernel *kernel)
{
    static const struct gcm_stitch stitch = {
        .crypt = {{spy_decrypt, spy_decrypt}, {spy_encrypt, spy_encrypt}}, .tag = spy_tag};
    static struct aes_part aes;
    static struct ghash_part ghash;

    real = *kernel;
    aes = *real.aes;
    aes.expand_key = spy_expand_key;
    aes.operations[AES_CTR32] = aes.operations[AES_CTR32_PUBLIC] = spy_ctr;
    ghash = *real.ghash;
    ghash.set_key = spy_set_key;
    ghash.extend = spy_extend;
    ghash.absorb = spy_absorb;
    *kernel = (struct kernel){real.name, &aes, &ghash, real.stitch != NULL ? &stitch : NULL};
}

static void prepare_dit(void)
{
    if (caller_sets_dit)
        (void)fastaes_dit_set();
    else
        fastaes_dit_clear();
}

static void check_dit(void)
{
    changes_left_behind += dit_is_set() != caller_sets_dit;
}

static void check_kernel(const struct kernel_case *each)
{
    struct host host = {0};

    host_start_case(&host, each);
    plant_spies(host_kernel(&host));
    workload_choose_secrets(0);
    kernel_calls = calls_without_dit = changes_left_behind = 0;
    for (int setting = 0; setting < 2; setting++) {
        caller_sets_dit = setting;
        workload_run(&host, WORKLOAD_BRIEF, &(struct watcher){prepare_dit, check_dit});
    }
    tap_ok(kernel_calls > 0 && calls_without_dit == 0, "%s runs with DIT set", each->label);
    tap_ok(changes_left_behind == 0, "%s leaves DIT as it was", each->label);
    host_stop(&host);
}

int main(void)
{
    for_each_kernel(check_kernel);
    return tap_done();
}
