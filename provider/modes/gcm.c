#include "gcm.h"

#include "scrub.h"

/* Without a stitch, AES and GHASH take turns on slices that stay in the cache. */
enum { SLICE_BYTES = 64 * 1024 };

enum { SHORT_TEXT_BYTES = 3 * BLOCK_BYTES };

void gcm_set_key(struct keys *keys, const uint8_t *material, size_t key_bytes)
{
    const struct kernel *kernel = keys->kernel;

    if (kernel->stitch != NULL && kernel->stitch->set_keys != NULL) {
        keys_wipe_old(keys);
        kernel->stitch->set_keys(aes_key(keys), material, key_bytes);
        return;
    }

    block h = {0};

    keys_set(keys, material, key_bytes);
    aes_encrypt_block(kernel->aes, aes_key(keys), &h, &h);
    kernel->ghash->set_key(hash_key(keys), &h);
    secret_wipe(&h, sizeof h);
}

static void absorb(struct keys *keys, block *hash, const uint8_t *data, size_t bytes)
{
    ghash_prepare(keys->kernel->ghash, hash_key(keys), bytes);
    keys->kernel->ghash->absorb(hash_key(keys), hash, data, bytes);
}

/* Absorbs the two lengths, and then a block of zeros for the multiplication that is still owed. */
static void close_hash(struct keys *keys, block *hash, uint64_t aad_bytes, uint64_t text_bytes)
{
    const block closing[2] = {
        {.whole = {BIG_ENDIAN_64(8 * aad_bytes), BIG_ENDIAN_64(8 * text_bytes)}}};

    absorb(keys, hash, (const uint8_t *)closing, sizeof closing);
}

SCRUBBED_LEAF static void add_to_counter(block *sum, const block *counter, uint32_t step)
{
    uint64_t low = load_be64(counter->bytes + 8);

    low = (low >> 32 << 32) | (uint32_t)(low + step);
    sum->whole = (block_vector){counter->whole[0], BIG_ENDIAN_64(low)};
}

void gcm_derive_counters(struct gcm *gcm, struct keys *keys, const uint8_t *iv, size_t iv_bytes)
{
    DATA_INDEPENDENT_TIMING(); /* a parameter can start a message */
    block *first = &gcm->state.first_counter;

    secret_wipe(first, sizeof *first);
    absorb(keys, first, iv, iv_bytes);
    close_hash(keys, first, 0, iv_bytes);
    add_to_counter(&gcm->state.counter, first, 1);
    scrub_after_leaf();
}

/* Returns how many bytes the rest of the current block took. */
SCRUBBED_LEAF static size_t continue_aad_block(block *hash, size_t used, const uint8_t *aad,
                                               size_t bytes)
{
    size_t count = smaller(bytes, BLOCK_BYTES - used);

    hash->whole ^= piece_placed(piece_load(aad, count), used);
    return count;
}

void gcm_add_any_aad(struct gcm *gcm, struct keys *keys, const uint8_t *aad, size_t bytes)
{
    struct gcm_state *state = &gcm->state;
    size_t used = (size_t)((state->aad_bytes + gcm->aad_gap) % BLOCK_BYTES), done = 0;

    if (used != 0 && bytes != 0) {
        done = continue_aad_block(&state->hash, used, aad, bytes);
        scrub_after_leaf();
    }
    if (done < bytes)
        absorb(keys, &state->hash, aad + done, bytes - done);
    state->aad_bytes += bytes;
}

/* The first block of `keystream` is the mask, and the others go onto the text. */
SCRUBBED_LEAF static void share_out(const block *keystream, block *mask, const uint8_t *in,
                                    uint8_t *out, size_t bytes)
{
    mask->whole = keystream++->whole;
    for (; bytes >= BLOCK_BYTES; bytes -= BLOCK_BYTES, in += BLOCK_BYTES, out += BLOCK_BYTES)
        store_block(out, load_block(in) ^ keystream++->whole);
    if (bytes != 0)
        piece_store(out, bytes, piece_xor(piece_load(in, bytes), piece_of(keystream->whole)));
}

/*
 * Software AES takes little or no longer for four blocks than for one. So a short text that starts
 * a message starts one counter early, and the block that will mask the tag comes with its
 * keystream. The counter must be public, since nothing wipes the register that copies it.
 */
static void crypt_with_tag_mask(struct gcm *gcm, struct keys *keys, const uint8_t *in, uint8_t *out,
                                size_t bytes)
{
    struct gcm_state *state = &gcm->state;
    block keystream[1 + SHORT_TEXT_BYTES / BLOCK_BYTES];

    secret_wipe(keystream, sizeof keystream);
    state->counter.whole = state->first_counter.whole;
    aes_run(keys->kernel->aes, AES_CTR32, aes_key(keys), state, (uint8_t *)keystream,
            (uint8_t *)keystream, round_up(BLOCK_BYTES + bytes, BLOCK_BYTES));
    share_out(keystream, &state->first_counter, in, out, bytes);
    scrub_after_leaf();
    secret_wipe(keystream, sizeof keystream);
    gcm->first_counter_is_encrypted = true;
}

static void crypt_unstitched(struct gcm *gcm, struct keys *keys, const uint8_t *in, uint8_t *out,
                             size_t bytes, enum direction direction)
{
    enum aes_operation ctr = gcm->counter_is_public ? AES_CTR32_PUBLIC : AES_CTR32;

    gcm->lacks_keystream = true;
    for (size_t done = 0; done < bytes; done += SLICE_BYTES) {
        size_t slice = smaller(bytes - done, SLICE_BYTES);

        if (direction == DECRYPT)
            absorb(keys, &gcm->state.hash, in + done, slice);
        if (bytes <= SHORT_TEXT_BYTES && bytes == gcm->state.text_bytes && gcm->counter_is_public)
            crypt_with_tag_mask(gcm, keys, in, out, bytes);
        else
            aes_run(keys->kernel->aes, ctr, aes_key(keys), &gcm->state, in + done, out + done,
                    slice);
        if (direction == ENCRYPT)
            absorb(keys, &gcm->state.hash, out + done, slice);
    }
}

void gcm_prepare_and_run(struct gcm *gcm, struct keys *keys, const uint8_t *in, uint8_t *out,
                         size_t bytes, enum direction direction)
{
    if (keys->kernel->stitch == NULL) {
        crypt_unstitched(gcm, keys, in, out, bytes, direction);
        return;
    }
    ghash_prepare(keys->kernel->ghash, hash_key(keys), bytes);
    gcm_run_stitch(gcm, keys, in, out, bytes, direction);
}

/* Plain CTR keeps no keystream, so a text that goes on in mid-block makes that block's again. */
OUT_OF_LINE void remake_keystream(struct gcm *gcm, struct keys *keys)
{
    block *keystream = &gcm->state.keystream;

    add_to_counter(keystream, &gcm->state.counter, UINT32_MAX);
    scrub_after_leaf();
    aes_encrypt_block(keys->kernel->aes, aes_key(keys), keystream, keystream);
    gcm->lacks_keystream = false;
}

void gcm_crypt_from_mid_block(struct gcm *gcm, struct keys *keys, const uint8_t *in, uint8_t *out,
                              size_t bytes, enum direction direction)
{
    size_t head = smaller(bytes, BLOCK_BYTES - (size_t)(gcm->state.text_bytes % BLOCK_BYTES));
    size_t rest = bytes - head;

    if (RARELY(gcm->lacks_keystream))
        remake_keystream(gcm, keys);
    gcm_use_keystream(gcm, in, out, head, direction);
    if (rest == 0)
        return;
    gcm->state.text_bytes += rest;
    gcm_run(gcm, keys, in + head, out + head, rest, direction);
}

/* out = in ^ AES(counter), in constant time even if the counter is secret. */
static void xor_encrypted_block(struct keys *keys, const block *counter, const block *in,
                                block *out)
{
    struct chain_state copy = {.chain.whole = counter->whole};

    aes_run(keys->kernel->aes, AES_CTR32, aes_key(keys), &copy, in->bytes, out->bytes, BLOCK_BYTES);
    secret_wipe(&copy, sizeof copy);
}

void gcm_tag_unstitched(const struct gcm *gcm, struct keys *keys, block *tag)
{
    tag->whole = gcm->state.hash.whole;
    close_hash(keys, tag, gcm->state.aad_bytes, gcm->state.text_bytes);
    if (gcm->first_counter_is_encrypted)
        tag->whole ^= gcm->state.first_counter.whole;
    else
        xor_encrypted_block(keys, &gcm->state.first_counter, tag, tag);
    scrub(0); /* the hash was copied through a register */
}
