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

#define SPY(name, part, parameters, arguments)                                                     \
    static void spy_##name parameters                                                              \
    {                                                                                              \
        note_call();                                                                               \
        real.part->name arguments;                                                                 \
    }
#define CRYPT_SPY(name)                                                                            \
    SPY(name, stitch,                                                                              \
        (const struct key_header *aes, struct message *message, const uint8_t *in, uint8_t *out,   \
         size_t bytes, const struct key_header *hash),                                             \
        (aes, message, in, out, bytes, hash))

SPY(expand_key, aes, (struct key_header * key, const uint8_t *material, size_t bytes),
    (key, material, bytes))
SPY(ctr, aes,
    (struct key_header * key, struct message *message, const uint8_t *in, uint8_t *out,
     size_t bytes),
    (key, message, in, out, bytes))
SPY(set_key, ghash, (struct key_header * key, const block *h), (key, h))
SPY(extend, ghash, (struct key_header * key, size_t bytes), (key, bytes))
SPY(absorb, ghash, (const struct key_header *key, block *hash, const uint8_t *data, size_t bytes),
    (key, hash, data, bytes))
CRYPT_SPY(encrypt)
CRYPT_SPY(decrypt)
SPY(tag, stitch,
    (const struct key_header *aes, const struct message *message, block *tag,
     const struct key_header *hash),
    (aes, message, tag, hash))

static void plant_spies(struct kernel *kernel)
{
    static const struct gcm_stitch stitch = {spy_encrypt, spy_decrypt, spy_tag};
    static struct aes_part aes;
    static struct ghash_part ghash;

    real = *kernel;
    aes = *real.aes;
    aes.expand_key = spy_expand_key;
    aes.ctr = spy_ctr;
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
