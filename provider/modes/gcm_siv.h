/*
 * GCM-SIV (RFC 8452). The first key only derives others: each nonce has its own hash key, and its
 * own AES key in second place. POLYVAL is GHASH on reversed blocks, by the RFC's appendix A.
 */
#ifndef FASTAES_MODES_GCM_SIV_H
#define FASTAES_MODES_GCM_SIV_H

#include "keys.h"

enum { GCM_SIV_NONCE_BYTES = 12 };

/* Of the AAD, and of the text. */
#define GCM_SIV_MAX_BYTES (UINT64_C(1) << 36)

struct gcm_siv {
    block nonce;
    block aad_hash; /* one multiplication behind, as in GCM */
    uint64_t aad_bytes;
};

void gcm_siv_start(struct gcm_siv *siv, struct keys *keys, const uint8_t *nonce, size_t key_bytes);

/* Each of these fails, changing nothing, beyond the limit. */
bool gcm_siv_add_aad(struct gcm_siv *siv, struct keys *keys, const uint8_t *aad, size_t bytes);

/* These take the whole text, and compute its tag. Decrypting needs the sender's tag as well. */
bool gcm_siv_encrypt(const struct gcm_siv *siv, struct keys *keys, const uint8_t *in, uint8_t *out,
                     size_t bytes, block *tag);
bool gcm_siv_decrypt(const struct gcm_siv *siv, struct keys *keys, const uint8_t *in, uint8_t *out,
                     size_t bytes, block *tag, const block *senders_tag);

#endif
