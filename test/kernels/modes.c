/* Streaming CTR and GCM on every kernel, fed in random pieces, against the reference. */
#include "each_kernel.h"
#include "modes/ctr.h"
#include "modes/gcm.h"
#include "new_keys.h"
#include "reference.h"
#include "seeded.h"
#include "tap.h"

#include <stdlib.h>
#include <string.h>

/* A kernel with no stitch takes a text in slices. The longest text spans more than two of them. */
enum { LONGEST_TEXT = 140 * 1024, LONGEST_AAD = 5000, LONGEST_IV = 128 };

static uint64_t seed;
static uint8_t plaintext[LONGEST_TEXT], ciphertext[LONGEST_TEXT], output[LONGEST_TEXT];
static uint8_t aad[LONGEST_AAD];

static size_t any_length(size_t longest)
{
    static const size_t scales[] = {4, 20, 20, 70, 70, 300, 1200, 10000};
    size_t scale = scales[seeded_below(&seed, sizeof scales / sizeof scales[0])];

    return seeded_below(&seed, 1 + (scale < longest ? scale : longest));
}

static size_t any_piece(size_t remaining)
{
    return seeded_below(&seed, 8) == 0 ? remaining : any_length(remaining);
}

static void set_any_key(struct keys *keys, struct reference_key *key)
{
    uint8_t material[32];
    size_t key_bytes = 16 + 8 * seeded_below(&seed, 3);

    seeded_fill(&seed, material, key_bytes);
    (keys->hash_at != 0 ? gcm_set_key : keys_set)(keys, material, key_bytes);
    reference_expand_key(key, material, key_bytes);
}

/* Often close to a carry out of its last 1 to 16 bytes. */
static block any_counter(void)
{
    size_t ones = seeded_below(&seed, 2) == 0 ? 4 : seeded_below(&seed, BLOCK_BYTES + 1);
    block counter;

    seeded_fill(&seed, counter.bytes, BLOCK_BYTES);
    memset(counter.bytes + BLOCK_BYTES - ones, 0xff, ones);
    counter.bytes[BLOCK_BYTES - 1] -= (uint8_t)any_length(255);
    return counter;
}

/* Returns where to read from, which is `output` itself half of the time. */
static const uint8_t *stage_input(const uint8_t *input, size_t bytes)
{
    if (seeded_below(&seed, 2) == 0)
        return memcpy(output, input, bytes);
    memset(output, 0, bytes);
    return input;
}

static bool ctr_message_is_right(struct keys *keys, size_t bytes)
{
    struct reference_key key;
    block counter = any_counter();
    struct chain ctr = {.state = {counter}};
    const uint8_t *in = stage_input(plaintext, bytes);

    set_any_key(keys, &key);
    reference_ctr(&key, &counter, BLOCK_BYTES, plaintext, ciphertext, bytes);
    for (size_t done = 0, piece; done < bytes; done += piece) {
        piece = any_piece(bytes - done);
        if (piece != 0)
            ctr_crypt(&ctr, keys, in + done, output + done, piece, ENCRYPT);
    }
    return memcmp(output, ciphertext, bytes) == 0 && ctr.used == bytes % BLOCK_BYTES &&
           memcmp(ctr.state.chain.bytes, counter.bytes, BLOCK_BYTES) == 0;
}

static bool stream_gcm(struct gcm *gcm, struct keys *keys, const struct reference_message *message,
                       enum direction direction)
{
    size_t bytes = message->text_bytes;
    const uint8_t *in = stage_input(direction == ENCRYPT ? plaintext : ciphertext, bytes);
    bool accepted = true;

    gcm_start(gcm, keys, message->iv, message->iv_bytes);
    for (size_t done = 0, piece; done < message->aad_bytes; done += piece) {
        piece = any_piece(message->aad_bytes - done);
        accepted &= gcm_add_aad(gcm, keys, aad + done, piece);
    }
    for (size_t done = 0, piece; done < bytes; done += piece) {
        piece = any_piece(bytes - done);
        accepted &= gcm_crypt(gcm, keys, in + done, output + done, piece, direction);
    }
    return accepted && memcmp(output, direction == ENCRYPT ? ciphertext : plaintext, bytes) == 0;
}

static size_t choose_iv(uint8_t iv[LONGEST_IV], const struct reference_key *key)
{
    size_t kind = seeded_below(&seed, 4);

    seeded_fill(&seed, iv, LONGEST_IV);
    if (kind == 0) {
        block steered = reference_iv_for_counter(key, any_counter());

        memcpy(iv, steered.bytes, BLOCK_BYTES);
        return BLOCK_BYTES;
    }
    return kind == 1 ? 1 + seeded_below(&seed, LONGEST_IV) : GCM_STANDARD_IV_BYTES;
}

/* A flipped bit must count exactly when it lies in the bytes that are compared. */
static bool tag_check_is_exact(const struct gcm *gcm, struct keys *keys, block tag)
{
    size_t compared = 1 + seeded_below(&seed, GCM_TAG_BYTES);
    size_t bit = seeded_below(&seed, 128);

    if (!gcm_tag_matches(gcm, keys, &tag, GCM_TAG_BYTES))
        return false;
    tag.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    return gcm_tag_matches(gcm, keys, &tag, compared) == (bit / 8 >= compared);
}

static bool gcm_message_is_right(struct keys *keys, size_t bytes)
{
    struct reference_key key;
    uint8_t iv[LONGEST_IV];
    struct reference_message message = {iv, aad, plaintext, 0, any_length(LONGEST_AAD), bytes};
    struct gcm gcm;
    block tag;

    set_any_key(keys, &key);
    message.iv_bytes = choose_iv(iv, &key);

    block expected = reference_gcm_seal(&key, &message, ciphertext);

    if (!stream_gcm(&gcm, keys, &message, ENCRYPT))
        return false;
    gcm_tag(&gcm, keys, &tag);
    return memcmp(tag.bytes, expected.bytes, BLOCK_BYTES) == 0 &&
           stream_gcm(&gcm, keys, &message, DECRYPT) && tag_check_is_exact(&gcm, keys, expected);
}

static bool messages_are_right(struct keys *keys, bool (*is_right)(struct keys *, size_t))
{
    size_t messages = is_light_run() ? 60 : 2000;

    for (size_t i = 1; i <= messages; i++) {
        seed = i;
        if (!is_right(keys, i % 500 == 50 ? LONGEST_TEXT - i : any_length(LONGEST_TEXT))) {
            tap_note("message %zu is wrong", i);
            return false;
        }
    }
    return true;
}

/* The totals are set directly, since no test can wait for them. */
static bool limits_hold(struct keys *keys)
{
    struct reference_key key;
    struct gcm gcm;

    set_any_key(keys, &key);
    gcm_start(&gcm, keys, aad, GCM_STANDARD_IV_BYTES);
    gcm.state.aad_bytes = (UINT64_C(1) << 61) - 32;
    if (gcm_add_aad(&gcm, keys, aad, 33) || !gcm_add_aad(&gcm, keys, aad, 32) ||
        gcm_add_aad(&gcm, keys, aad, 1))
        return false;
    gcm.state.text_bytes = (UINT64_C(1) << 36) - 64;
    return !gcm_crypt(&gcm, keys, plaintext, output, 33, ENCRYPT) &&
           gcm_crypt(&gcm, keys, plaintext, output, 32, ENCRYPT) &&
           !gcm_crypt(&gcm, keys, plaintext, output, 1, ENCRYPT);
}

static void test_kernel(const struct kernel_case *each)
{
    struct keys *keys = new_keys(&each->kernel, 0);

    tap_ok(messages_are_right(keys, ctr_message_is_right), "%s: CTR in pieces", each->label);
    free(keys);
    keys = new_keys(&each->kernel, WITH_HASH_KEY);
    tap_ok(messages_are_right(keys, gcm_message_is_right), "%s: GCM in pieces", each->label);
    tap_ok(limits_hold(keys), "%s: GCM stops at its limits", each->label);
    free(keys);
}

int main(void)
{
    seeded_fill(&seed, plaintext, sizeof plaintext);
    seeded_fill(&seed, aad, sizeof aad);
    for_each_kernel(test_kernel);
    return tap_done();
}
