/*
 * Streaming GCM (NIST SP 800-38D). What a typical record does is inline here, since for a short
 * one the calls would cost as much as the cryptography. Everything else is in gcm.c.
 */
#ifndef FASTAES_MODES_GCM_H
#define FASTAES_MODES_GCM_H

#include "keys.h"

enum { GCM_STANDARD_IV_BYTES = 12, GCM_TAG_BYTES = 16 };

#define GCM_MAX_AAD_BYTES (UINT64_C(1) << 61)
#define GCM_MAX_TEXT_BYTES ((UINT64_C(1) << 36) - 32)

struct gcm {
    struct gcm_state message;
    /* Most texts end with their first partial block, so this is computed only if one goes on. */
    block keystream;
    bool has_keystream;
    bool counter_is_public; /* false if it derives from H */
};

/* The general cases of the inline functions below, which are the ones to call. */
void gcm_derive_counters(struct gcm *gcm, const struct keys *keys, const uint8_t *iv,
                         size_t iv_bytes);
void gcm_add_any_aad(struct gcm *gcm, const struct keys *keys, const uint8_t *aad, size_t bytes);
void gcm_crypt_any(struct gcm *gcm, const struct keys *keys, const uint8_t *in, uint8_t *out,
                   size_t bytes, enum direction direction);
void gcm_tag_unstitched(const struct gcm *gcm, const struct keys *keys, block *tag);

/* Finishes the message, and compares the first `bytes` of its tag in constant time. */
bool gcm_tag_matches(const struct gcm *gcm, const struct keys *keys, const block *expected,
                     size_t bytes);

/* The one place where something derived from a secret becomes public. */
bool gcm_publish_verdict(uint64_t difference);

static inline void gcm_start(struct gcm *gcm, const struct keys *keys, const uint8_t *iv,
                             size_t iv_bytes)
{
    struct gcm_state *message = &gcm->message;

    message->hash.whole = (block_vector){0, 0};
    message->aad_bytes = 0;
    message->text_bytes = 0;
    gcm->counter_is_public = iv_bytes == GCM_STANDARD_IV_BYTES;
    gcm->has_keystream = false;
    if (iv_bytes == GCM_STANDARD_IV_BYTES) {
        block_vector nonce = block_from_le(load_le64(iv), load_le32(iv + 8));

        message->first_counter.whole = nonce | block_from_le(0, UINT64_C(1) << 56);
        message->counter.whole = nonce | block_from_le(0, UINT64_C(2) << 56);
    } else {
        gcm_derive_counters(gcm, keys, iv, iv_bytes);
    }
}

/* Fails, changing nothing, after any text or beyond the limit. */
static inline bool gcm_add_aad(struct gcm *gcm, const struct keys *keys, const uint8_t *aad,
                               size_t bytes)
{
    struct gcm_state *message = &gcm->message;

    if (message->text_bytes != 0 || bytes > GCM_MAX_AAD_BYTES - message->aad_bytes)
        return false;
    if (message->aad_bytes == 0 && bytes >= 1 && bytes <= BLOCK_BYTES) {
        message->hash.whole = block_from_bytes(aad, bytes);
        message->aad_bytes = bytes;
    } else {
        gcm_add_any_aad(gcm, keys, aad, bytes);
    }
    return true;
}

/* Fails, changing nothing, beyond the limit. */
static inline bool gcm_crypt(struct gcm *gcm, const struct keys *keys, const uint8_t *in,
                             uint8_t *out, size_t bytes, enum direction direction)
{
    DATA_INDEPENDENT_TIMING();
    const struct gcm_stitch *stitch = keys->kernel->stitch;
    struct gcm_state *message = &gcm->message;

    if (bytes > GCM_MAX_TEXT_BYTES - message->text_bytes)
        return false;
    if (stitch != NULL && message->text_bytes % BLOCK_BYTES == 0 && bytes >= 1 &&
        bytes <= keys->hash->max_input_bytes) {
        message->text_bytes += bytes;
        stitch->crypt[direction][gcm->counter_is_public](keys->aes, message, in, out, bytes);
    } else {
        gcm_crypt_any(gcm, keys, in, out, bytes, direction);
    }
    return true;
}

static inline void gcm_tag(const struct gcm *gcm, const struct keys *keys, block *tag)
{
    DATA_INDEPENDENT_TIMING();
    const struct gcm_stitch *stitch = keys->kernel->stitch;

    if (stitch != NULL)
        stitch->tag(keys->aes, &gcm->message, tag);
    else
        gcm_tag_unstitched(gcm, keys, tag);
}

#endif
