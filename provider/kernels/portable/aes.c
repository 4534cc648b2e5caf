/* Picks the routine for a length, and cleans up after it. */
#include "aes.h"

#include "aes_key.h"
#include "scrub.h"
#include "secret.h"

/* Generous bounds on the routines' frames. */
enum { NARROW_STACK_BYTES = 768, STACK_BYTES = 1536 };

/* From here on, the rounds that caching saves pay for filling and wiping the cache. */
enum { CACHING_BYTES = PERIOD_BYTES + 1024 };

static void expand_key(struct key_header *key, const uint8_t *key_material, size_t key_bytes)
{
    aes_portable_expand_key(key, key_material, key_bytes);
    scrub(STACK_BYTES);
}

__attribute__((noinline)) static void cached_ctr(struct key_header *key, struct message *message,
                                                 const uint8_t *in, uint8_t *out, size_t bytes)
{
    block cache[PERIOD_BYTES / BLOCK_BYTES];

    aes_portable_cached_ctr(key, message, in, out, bytes, cache);
    scrub(STACK_BYTES);
    secret_wipe(cache, sizeof cache);
}

static void ctr(struct key_header *key, struct message *message, const uint8_t *in, uint8_t *out,
                size_t bytes)
{
    if (bytes <= WORD_BYTES) {
        aes_portable_narrow_ctr(key, message, in, out, bytes);
        scrub(NARROW_STACK_BYTES);
    } else if (bytes >= CACHING_BYTES && message->counter_is_public) {
        cached_ctr(key, message, in, out, bytes);
    } else {
        aes_portable_wide_ctr(key, message, in, out, bytes);
        scrub(STACK_BYTES);
    }
}

const struct aes_part aes_portable = {
    .key_size = sizeof(struct portable_key),
    .expand_key = expand_key,
    .ctr = ctr,
};
