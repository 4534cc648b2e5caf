#include "gcm.h"

#include "scrub.h"
#include "secret.h"

/* Without a stitch, AES and GHASH take turns on slices that stay in the cache. */
enum { SLICE_BYTES = 64 * 1024 };

enum { COMPARISON_STACK_BYTES = 256 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void absorb(const struct keys *keys, block *hash, const uint8_t *data, size_t bytes)
{
    ghash_prepare(keys->kernel->ghash, keys->hash, bytes);
    keys->kernel->ghash->absorb(keys->hash, hash, data, bytes);
}

/* Absorbs the two lengths, and then a block of zeros for the multiplication that is still owed. */
static void close_hash(const struct keys *keys, block *hash, uint64_t aad_bytes,
                       uint64_t text_bytes)
{
    const block closing[2] = {
        {.whole = {BIG_ENDIAN_64(8 * aad_bytes), BIG_ENDIAN_64(8 * text_bytes)}}};

    absorb(keys, hash, (const uint8_t *)closing, sizeof closing);
}

static void add_to_counter(block *sum, const block *counter, uint32_t step)
{
    secret_copy(sum, counter, sizeof *sum);
    store_be32(sum->bytes + 12, load_be32(counter->bytes + 12) + step);
}

void gcm_derive_counters(struct gcm *gcm, const struct keys *keys, const uint8_t *iv,
                         size_t iv_bytes)
{
    DATA_INDEPENDENT_TIMING();
    block *first = &gcm->message.first_counter;

    secret_wipe(first, sizeof *first);
    absorb(keys, first, iv, iv_bytes);
    close_hash(keys, first, 0, iv_bytes);
    add_to_counter(&gcm->message.counter, first, 1);
}

/* Returns how many bytes the rest of the current block took. */
SCRUBBED static size_t continue_aad_block(struct gcm_state *message, const uint8_t *aad,
                                          size_t bytes)
{
    size_t used = (size_t)(message->aad_bytes % BLOCK_BYTES);
    size_t count = smaller(bytes, BLOCK_BYTES - used);
    volatile uint8_t *hash = message->hash.bytes + used;

    for (size_t i = 0; i < count; i++)
        hash[i] ^= aad[i];
    return count;
}

void gcm_add_any_aad(struct gcm *gcm, const struct keys *keys, const uint8_t *aad, size_t bytes)
{
    DATA_INDEPENDENT_TIMING();
    struct gcm_state *message = &gcm->message;
    size_t done = 0;

    if (message->aad_bytes % BLOCK_BYTES != 0) {
        done = continue_aad_block(message, aad, bytes);
        scrub(0);
    }
    if (done < bytes)
        absorb(keys, &message->hash, aad + done, bytes - done);
    message->aad_bytes += bytes;
}

/* Returns how many bytes the rest of the current block covered. */
SCRUBBED static size_t continue_block(struct gcm *gcm, const struct keys *keys, const uint8_t *in,
                                      uint8_t *out, size_t bytes, enum direction direction)
{
    size_t used = (size_t)(gcm->message.text_bytes % BLOCK_BYTES);
    size_t count = smaller(bytes, BLOCK_BYTES - used);
    const volatile uint8_t *keystream = gcm->keystream.bytes + used;
    volatile uint8_t *hash = gcm->message.hash.bytes + used;

    if (!gcm->has_keystream) {
        block counter;

        add_to_counter(&counter, &gcm->message.counter, UINT32_MAX);
        secret_wipe(&gcm->keystream, sizeof gcm->keystream);
        keys_mask_block(keys, &counter, &gcm->keystream, &gcm->keystream);
        secret_wipe(&counter, sizeof counter);
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t input = in[i];
        uint8_t output = input ^ keystream[i];

        hash[i] ^= direction == ENCRYPT ? output : input;
        out[i] = output;
    }
    gcm->has_keystream = used + count < BLOCK_BYTES;
    return count;
}

static void crypt_unstitched(struct gcm *gcm, const struct keys *keys, const uint8_t *in,
                             uint8_t *out, size_t bytes, enum direction direction)
{
    enum aes_operation ctr = gcm->counter_is_public ? AES_CTR32_PUBLIC : AES_CTR32;
    struct gcm_state *message = &gcm->message;

    for (size_t done = 0; done < bytes; done += SLICE_BYTES) {
        size_t slice = smaller(bytes - done, SLICE_BYTES);

        if (direction == DECRYPT)
            absorb(keys, &message->hash, in + done, slice);
        aes_run(keys->kernel->aes, ctr, keys->aes, message, in + done, out + done, slice);
        if (direction == ENCRYPT)
            absorb(keys, &message->hash, out + done, slice);
    }
}

void gcm_crypt_any(struct gcm *gcm, const struct keys *keys, const uint8_t *in, uint8_t *out,
                   size_t bytes, enum direction direction)
{
    const struct gcm_stitch *stitch = keys->kernel->stitch;
    struct gcm_state *message = &gcm->message;
    size_t done = 0;

    if (message->text_bytes % BLOCK_BYTES != 0) {
        done = continue_block(gcm, keys, in, out, bytes, direction);
        scrub(0);
    }
    message->text_bytes += bytes;
    if (done == bytes)
        return;
    if (stitch == NULL) {
        crypt_unstitched(gcm, keys, in + done, out + done, bytes - done, direction);
        return;
    }
    ghash_prepare(keys->kernel->ghash, keys->hash, bytes - done);
    stitch->crypt[direction][gcm->counter_is_public](keys->aes, message, in + done, out + done,
                                                     bytes - done);
}

void gcm_tag_unstitched(const struct gcm *gcm, const struct keys *keys, block *tag)
{
    const struct gcm_state *message = &gcm->message;

    tag->whole = message->hash.whole;
    close_hash(keys, tag, message->aad_bytes, message->text_bytes);
    keys_mask_block(keys, &message->first_counter, tag, tag);
    scrub(0); /* the hash was copied through a register */
}

/* The bits of a little-endian word that belong to its first `bytes` bytes. */
static uint64_t prefix_mask(size_t bytes)
{
    return bytes >= 8 ? UINT64_MAX : (UINT64_C(1) << (8 * bytes)) - 1;
}

SCRUBBED static bool prefixes_match(const block *tag, const block *expected, size_t bytes)
{
    uint64_t first = secret_barrier(load_le64(tag->bytes)) ^ load_le64(expected->bytes);
    uint64_t second = secret_barrier(load_le64(tag->bytes + 8)) ^ load_le64(expected->bytes + 8);

    return gcm_publish_verdict((first & prefix_mask(bytes)) |
                               (second & prefix_mask(bytes > 8 ? bytes - 8 : 0)));
}

bool gcm_tag_matches(const struct gcm *gcm, const struct keys *keys, const block *expected,
                     size_t bytes)
{
    DATA_INDEPENDENT_TIMING();
    block tag;

    gcm_tag(gcm, keys, &tag);

    bool matches = prefixes_match(&tag, expected, bytes);

    secret_wipe(&tag, sizeof tag);
    /* The comparison left traces of the true tag, which is public only if it matched in full. */
    if (!matches || bytes < GCM_TAG_BYTES)
        scrub(COMPARISON_STACK_BYTES);
    return matches;
}
