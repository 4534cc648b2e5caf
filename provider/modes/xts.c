#include "xts.h"

#include "kept.h"
#include "kernels/tweak.h"
#include "piece.h"
#include "scrub.h"
#include "verdict.h"

enum { STACK_BYTES = 256 };

void xts_set_key(struct keys *keys, const uint8_t *material, size_t key_bytes)
{
    size_t half = key_bytes / 2;

    keys_set(keys, material, half);
    keys->kernel->aes->expand_key(second_key(keys), material + half, half);
}

SCRUBBED static int compare_halves(const uint8_t *material, size_t half)
{
    uint64_t difference = 0;

    for (size_t i = 0; i < half; i += 8)
        difference |= secret_barrier(load_le64(material + i) ^ load_le64(material + half + i));
    return publish_verdict(difference);
}

bool xts_halves_are_equal(const uint8_t *material, size_t key_bytes)
{
    bool are_equal = compare_halves(material, key_bytes / 2);

    scrub(STACK_BYTES);
    return are_equal;
}

/*
 * A unit with extra bytes ends so: its last whole block goes through AES, gives its start to the
 * output of the extra bytes, takes their input in its place, and goes through AES again.
 */
ALWAYS_INLINE void steal(block_vector passed, const uint8_t *in, uint8_t *out, size_t bytes)
{
    size_t extra = bytes % BLOCK_BYTES, whole = bytes - extra;
    block_vector input = block_from_bytes(in + whole, extra);

    store_block(out + whole - BLOCK_BYTES, input | (passed & ~start_mask(extra)));
    piece_store(out + whole, extra, piece_of(passed));
}

SCRUBBED_LEAF static void steal_encrypting(block *next_tweak, const block *tweak, const uint8_t *in,
                                           uint8_t *out, size_t bytes)
{
    size_t blocks = bytes / BLOCK_BYTES;

    next_tweak->whole = block_of(tweak_after(tweak, blocks));
    steal(load_block(out + (blocks - 1) * BLOCK_BYTES), in, out, bytes);
}

void xts_encrypt_with_stealing(struct keys *keys, block *tweak, const uint8_t *in, uint8_t *out,
                               size_t bytes)
{
    size_t whole = bytes - bytes % BLOCK_BYTES;
    uint8_t *last = out + whole - BLOCK_BYTES;
    block next_tweak;

    keys_run(keys, AES_XTS_ENCRYPT, tweak, in, out, whole);
    steal_encrypting(&next_tweak, tweak, in, out, bytes);
    scrub_after_leaf();
    keys_run(keys, AES_XTS_ENCRYPT, &next_tweak, last, last, BLOCK_BYTES);
    secret_wipe(&next_tweak, sizeof next_tweak);
}

/* Decryption takes the tweaks of the last block's two passes in reverse order. */
struct last_block {
    block own_tweak, next_tweak, passed;
};

SCRUBBED_LEAF static void find_tweaks(struct last_block *last, const block *tweak,
                                      size_t blocks_before)
{
    struct piece own = tweak_after(tweak, blocks_before);

    last->next_tweak.whole = block_of(tweak_step(own, 1));
    last->own_tweak.whole = block_of(own);
}

SCRUBBED_LEAF static void steal_decrypting(const block *passed, const uint8_t *in, uint8_t *out,
                                           size_t bytes)
{
    steal(passed->whole, in, out, bytes);
}

/* The first pass comes before the other blocks, which hide its latency. */
void xts_decrypt_with_stealing(struct keys *keys, block *tweak, const uint8_t *in, uint8_t *out,
                               size_t bytes)
{
    size_t before = bytes - bytes % BLOCK_BYTES - BLOCK_BYTES;
    /* An even number of blocks makes fewer batches. If that includes the last, it is overwritten.
     */
    size_t others = bytes - bytes % ((size_t)2 * BLOCK_BYTES);
    struct last_block last;

    find_tweaks(&last, tweak, before / BLOCK_BYTES);
    scrub_after_leaf();
    keys_run(keys, AES_XTS_DECRYPT, &last.next_tweak, in + before, last.passed.bytes, BLOCK_BYTES);
    if (others != 0)
        keys_run(keys, AES_XTS_DECRYPT, tweak, in, out, others);
    steal_decrypting(&last.passed, in, out, bytes);
    scrub_after_leaf();
    keys_run(keys, AES_XTS_DECRYPT, &last.own_tweak, out + before, out + before, BLOCK_BYTES);
    secret_wipe(&last, sizeof last);
}
