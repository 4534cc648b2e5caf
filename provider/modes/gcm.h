/*
 * Streaming GCM (NIST SP 800-38D). What a typical record does is inline here, since for a short
 * one the calls would cost as much as the cryptography. Everything else is in gcm.c.
 */
#ifndef FASTAES_MODES_GCM_H
#define FASTAES_MODES_GCM_H

#include "keys.h"
#include "keystream.h"
#include "piece.h"
#include "tag.h"

enum { GCM_STANDARD_IV_BYTES = 12, GCM_TAG_BYTES = 16 };

#define GCM_MAX_AAD_BYTES (UINT64_C(1) << 61)
#define GCM_MAX_TEXT_BYTES ((UINT64_C(1) << 36) - 32)

struct gcm {
    struct gcm_state state;
    bool counter_is_public; /* unless it derives from the hash key */
    uint8_t aad_gap;        /* zeros hashed among the AAD but not counted, modulo a block */
    /* These two happen only without a stitch. */
    bool lacks_keystream;
    bool first_counter_is_encrypted; /* in place */
    /* These are for evp/gcm_records.c, and outlast a message. Here they take no room. */
    bool generates_ivs, iv_was_drawn, awaits_tls_record, has_seen_tls_header;
    uint64_t tls_records_sealed;
};

void gcm_set_key(struct keys *keys, const uint8_t *material, size_t key_bytes);

/* The general cases of the inline functions below, which are the ones to call. */
void gcm_derive_counters(struct gcm *gcm, struct keys *keys, const uint8_t *iv, size_t iv_bytes);
void gcm_add_any_aad(struct gcm *gcm, struct keys *keys, const uint8_t *aad, size_t bytes);
typedef void gcm_text_fn(struct gcm *gcm, struct keys *keys, const uint8_t *in, uint8_t *out,
                         size_t bytes, enum direction direction);
gcm_text_fn gcm_prepare_and_run, gcm_crypt_from_mid_block;
void gcm_tag_unstitched(const struct gcm *gcm, struct keys *keys, block *tag);

static inline void gcm_start(struct gcm *gcm, struct keys *keys, const uint8_t *iv, size_t iv_bytes)
{
    struct gcm_state *state = &gcm->state;

    state->hash.whole = (block_vector){0, 0};
    state->aad_bytes = 0;
    state->text_bytes = 0;
    gcm->lacks_keystream = false;
    gcm->first_counter_is_encrypted = false;
    gcm->aad_gap = 0;
    gcm->counter_is_public = iv_bytes == GCM_STANDARD_IV_BYTES;
    if (iv_bytes == GCM_STANDARD_IV_BYTES) {
        block_vector nonce = block_from_le(load_le64(iv), load_le32(iv + 8));

        state->first_counter.whole = nonce | block_from_le(0, UINT64_C(1) << 56);
        state->counter.whole = nonce | block_from_le(0, UINT64_C(2) << 56);
    } else {
        gcm_derive_counters(gcm, keys, iv, iv_bytes);
    }
}

/* Fails, changing nothing, after any text or beyond the limit. */
static inline bool gcm_add_aad(struct gcm *gcm, struct keys *keys, const uint8_t *aad, size_t bytes)
{
    struct gcm_state *state = &gcm->state;

    if (state->text_bytes != 0 || bytes > GCM_MAX_AAD_BYTES - state->aad_bytes)
        return false;
    /* The hash runs one multiplication behind, so its first block needs none yet. */
    if (state->aad_bytes == 0 && bytes >= 1 && bytes <= BLOCK_BYTES) {
        state->hash.whole = block_from_bytes(aad, bytes);
        state->aad_bytes = bytes;
    } else {
        gcm_add_any_aad(gcm, keys, aad, bytes);
    }
    return true;
}

/* More AAD then starts a new block, as it does in OpenSSL after an EVP_Cipher of no text. */
static inline void gcm_pad_aad(struct gcm *gcm)
{
    gcm->aad_gap = (uint8_t)-gcm->state.aad_bytes & (BLOCK_BYTES - 1U);
}

/* `bytes` stays in the current block. Its ciphertext joins the hash with no multiplication. */
ALWAYS_INLINE void gcm_use_keystream(struct gcm *gcm, const uint8_t *in, uint8_t *out, size_t bytes,
                                     enum direction direction)
{
    struct gcm_state *state = &gcm->state;
    size_t used = (size_t)(state->text_bytes % BLOCK_BYTES);

    state->text_bytes += bytes;
    if (direction == ENCRYPT)
        keystream_apply_summing_output(&state->keystream, used, in, out, bytes, &state->hash);
    else
        keystream_apply_summing_input(&state->keystream, used, in, out, bytes, &state->hash);
    scrub_after_leaf();
}

/* The hash key is ready for `bytes`. */
ALWAYS_INLINE void gcm_run_stitch(struct gcm *gcm, struct keys *keys, const uint8_t *in,
                                  uint8_t *out, size_t bytes, enum direction direction)
{
    keys->kernel->stitch->crypt[direction][gcm->counter_is_public](aes_key(keys), &gcm->state, in,
                                                                   out, bytes);
}

/* Starts a new block, and leaves text_bytes to the caller. `bytes` is at least 1. */
ALWAYS_INLINE void gcm_run(struct gcm *gcm, struct keys *keys, const uint8_t *in, uint8_t *out,
                           size_t bytes, enum direction direction)
{
    if (RARELY(keys->kernel->stitch == NULL || bytes > hash_key(keys)->max_input_bytes))
        gcm_prepare_and_run(gcm, keys, in, out, bytes, direction);
    else
        gcm_run_stitch(gcm, keys, in, out, bytes, direction);
}

/* Fails, changing nothing, beyond the limit. */
ALWAYS_INLINE bool gcm_crypt(struct gcm *gcm, struct keys *keys, const uint8_t *in, uint8_t *out,
                             size_t bytes, enum direction direction)
{
    size_t used = (size_t)(gcm->state.text_bytes % BLOCK_BYTES);

    if (RARELY(bytes == 0 || bytes > GCM_MAX_TEXT_BYTES - gcm->state.text_bytes))
        return bytes == 0;
    if (!RARELY(used != 0)) {
        gcm->state.text_bytes += bytes;
        gcm_run(gcm, keys, in, out, bytes, direction);
    } else if (!gcm->lacks_keystream && used + bytes <= BLOCK_BYTES) {
        gcm_use_keystream(gcm, in, out, bytes, direction);
    } else {
        gcm_crypt_from_mid_block(gcm, keys, in, out, bytes, direction);
    }
    return true;
}

static inline void gcm_tag(const struct gcm *gcm, struct keys *keys, block *tag)
{
    const struct gcm_stitch *stitch = keys->kernel->stitch;

    if (stitch != NULL)
        stitch->tag(aes_key(keys), &gcm->state, tag);
    else
        gcm_tag_unstitched(gcm, keys, tag);
}

static inline bool gcm_tag_matches(const struct gcm *gcm, struct keys *keys, const block *expected,
                                   size_t bytes)
{
    block tag;

    gcm_tag(gcm, keys, &tag);
    return tags_match(&tag, expected, bytes);
}

#endif
