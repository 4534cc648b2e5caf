/* The load-time self-test notices a fault in any routine, and runs each with its key fully grown.
 */
#include "kernels/self_test.h"
#include "each_kernel.h"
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
static void watched_ctr(struct key_header *key, struct message *message, const uint8_t *in,
                        uint8_t *out, size_t bytes)
{
    real->aes->ctr(key, message, in, out, bytes);
    seen.aes = key->extent;
    if (bytes > 4096)
        spoil(IN_CTR, out + 4096);
}

static void watched_absorb(const struct key_header *key, block *hash, const uint8_t *data,
                           size_t bytes)
{
    real->ghash->absorb(key, hash, data, bytes);
    seen.hash = key->extent;
    if (bytes > 4096)
        spoil(IN_ABSORB, hash->bytes);
}

static void watched_encrypt(const struct key_header *aes_key, struct message *message,
                            const uint8_t *in, uint8_t *out, size_t bytes,
                            const struct key_header *hash_key)
{
    real->stitch->encrypt(aes_key, message, in, out, bytes, hash_key);
    spoil(IN_ENCRYPT, out + bytes - 1);
}

static void watched_decrypt(const struct key_header *aes_key, struct message *message,
                            const uint8_t *in, uint8_t *out, size_t bytes,
                            const struct key_header *hash_key)
{
    real->stitch->decrypt(aes_key, message, in, out, bytes, hash_key);
    spoil(IN_DECRYPT, out + bytes - 1);
}

static void watched_tag(const struct key_header *aes_key, const struct message *message, block *tag,
                        const struct key_header *hash_key)
{
    real->stitch->tag(aes_key, message, tag, hash_key);
    spoil(IN_TAG, tag->bytes + BLOCK_BYTES - 1);
}

static enum self_test_result self_test_with(enum fault planted)
{
    static const struct gcm_stitch stitch = {watched_encrypt, watched_decrypt, watched_tag};
    struct aes_part aes = *real->aes;
    struct ghash_part ghash = *real->ghash;

    aes.ctr = watched_ctr;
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
    struct key_header *key = aligned_alloc(KEY_ALIGNMENT, round_up_to_key_alignment(largest));
    struct message message = {.counter_is_public = 1};
    struct growth growth;

    if (key == NULL)
        tap_bail_out("out of memory");
    real->aes->expand_key(key, text, 32);
    real->aes->ctr(key, &message, text, text, sizeof text);
    growth.aes = key->extent;
    real->ghash->set_key(key, &message.counter);
    if (key->reach < sizeof text)
        real->ghash->extend(key, sizeof text);
    growth.hash = key->extent;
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
