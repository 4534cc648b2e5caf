/* The load-time self-test notices a fault in any routine, and runs each with its key fully grown.
 */
#include "kernels/self_test.h"
#include "each_kernel.h"
#include "kernels/operations.h"
#include "tap.h"

#include <stdlib.h>

enum { LONG_BYTES = 256 * 1024 };

enum fault { NO_FAULT, IN_CTR, IN_ABSORB, IN_ENCRYPT, IN_DECRYPT, IN_TAG, FAULTS };

/* How far the lazily built tables, which only the widest paths use, have grown. */
struct growth {
    uint64_t aes, hash;
};

static const struct kernel *real;
static enum fault fault;
static struct growth seen;

static void spoil(enum fault place, uint8_t *byte)
{
    if (fault == place)
        *byte ^= 1;
}

/* Goes wrong only on long input, as an emulator might with one wide instruction. */
static void watched_ctr(struct aes_key *key, void *message, const uint8_t *in, uint8_t *out,
                        size_t bytes)
{
    real->aes->operations[AES_CTR32_PUBLIC](key, message, in, out, bytes);
    seen.aes = key->bytes_used;
    if (bytes > 4096)
        spoil(IN_CTR, out + 4096);
}

static void watched_absorb(const struct hash_key *key, block *hash, const uint8_t *data,
                           size_t bytes)
{
    real->ghash->absorb(key, hash, data, bytes);
    seen.hash = key->bytes_used;
    if (bytes > 4096)
        spoil(IN_ABSORB, hash->bytes);
}

static void watched_encrypt(struct aes_key *aes_key, void *message, const uint8_t *in, uint8_t *out,
                            size_t bytes)
{
    real->stitch->crypt[ENCRYPT][1](aes_key, message, in, out, bytes);
    spoil(IN_ENCRYPT, out + bytes - 1);
}

static void watched_decrypt(struct aes_key *aes_key, void *message, const uint8_t *in, uint8_t *out,
                            size_t bytes)
{
    real->stitch->crypt[DECRYPT][1](aes_key, message, in, out, bytes);
    spoil(IN_DECRYPT, out + bytes - 1);
}

static void watched_tag(const struct aes_key *aes_key, const struct gcm_state *message, block *tag)
{
    real->stitch->tag(aes_key, message, tag);
    spoil(IN_TAG, tag->bytes + BLOCK_BYTES - 1);
}

static enum self_test_result self_test_with(enum fault planted)
{
    static const struct gcm_stitch stitch = {
        .crypt = {[DECRYPT][1] = watched_decrypt, [ENCRYPT][1] = watched_encrypt},
        .tag = watched_tag};
    struct aes_part aes = *real->aes;
    struct ghash_part ghash = *real->ghash;

    aes.operations[AES_CTR32_PUBLIC] = watched_ctr;
    ghash.absorb = watched_absorb;
    fault = planted;
    return kernel_self_test(
        &(struct kernel){real->name, &aes, &ghash, real->stitch != NULL ? &stitch : NULL});
}

static struct growth growth_for_long_message(void)
{
    static uint8_t text[LONG_BYTES];
    size_t largest =
        real->aes->key_size > real->ghash->key_size ? real->aes->key_size : real->ghash->key_size;
    void *key = aligned_alloc(KEY_ALIGNMENT, round_up_to_key_alignment(largest));
    struct gcm_state message = {0};
    struct growth growth;

    if (key == NULL)
        tap_bail_out("out of memory");
    real->aes->expand_key(key, text, 32);
    real->aes->operations[AES_CTR32_PUBLIC](key, &message, text, text, sizeof text);
    growth.aes = ((struct aes_key *)key)->bytes_used;
    real->ghash->set_key(key, &message.counter);
    ghash_prepare(real->ghash, key, sizeof text);
    growth.hash = ((struct hash_key *)key)->bytes_used;
    free(key);
    return growth;
}

static void check_kernel(const struct kernel_case *each)
{
    static const char *const places[FAULTS] = {NULL, "ctr", "absorb", "encrypt", "decrypt", "tag"};

    real = &each->kernel;
    tap_ok(self_test_with(NO_FAULT) == SELF_TEST_PASSED, "%s: passes", each->label);

    struct growth full = growth_for_long_message();

    tap_ok(seen.aes == full.aes && seen.hash == full.hash,
           "%s: builds every table that 256 KiB would", each->label);
    for (enum fault place = IN_CTR; place < (real->stitch != NULL ? FAULTS : IN_ENCRYPT); place++)
        tap_ok(self_test_with(place) == SELF_TEST_FAILED, "%s: fails with one wrong bit from %s",
               each->label, places[place]);
}

int main(void)
{
    for_each_kernel(check_kernel);
    return tap_done();
}
