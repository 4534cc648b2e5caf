/* The block family: input waits until it fills a block, and the last block is padded. */
#ifndef FASTAES_EVP_BLOCKS_H
#define FASTAES_EVP_BLOCKS_H

#include "chained.h"
#include "modes/kept.h"
#include "modes/padding.h"

struct block_cipher {
    struct chained_cipher chained;
    uint8_t tls_mac[TLS_MAX_MAC_BYTES]; /* of the last record opened, if has_tls_mac */
};

_Static_assert(sizeof(struct block_cipher) <= 176, "with a hardware key, smaller than OpenSSL's");

static inline const uint8_t *block_tls_mac(struct cipher *cipher)
{
    return as_chained(cipher)->has_tls_mac ? ((struct block_cipher *)cipher)->tls_mac : NULL;
}

#define BLOCK_GETTABLE(PARAM) CHAINED_GETTABLE(PARAM, block_tls_mac(cipher))

bool block_update_any(const struct descriptor *mode, struct chained_cipher *chained, uint8_t *out,
                      size_t *written, size_t room, const uint8_t *in, size_t bytes);

/* Pads the kept bytes if that is asked for, and runs them through the mode. */
bool block_write_last(const struct descriptor *mode, struct chained_cipher *chained, uint8_t *out,
                      size_t *written, size_t room);

/* Until more follows, the last block of a ciphertext may be the one with the padding. */
static inline bool block_holds_last_back(const struct chained_cipher *chained)
{
    return chained->base.direction == DECRYPT && !chained->padding_is_off;
}

/* Takes whole blocks, with none kept before them. */
OUT_OF_LINE bool block_update_holding_back(const struct descriptor *mode,
                                           struct chained_cipher *chained, uint8_t *out,
                                           size_t *written, const uint8_t *in, size_t bytes)
{
    size_t ready = bytes - BLOCK_BYTES;

    *written = ready;
    keep_bytes(&chained->chain.kept, &chained->chain.kept_bytes, in + ready, BLOCK_BYTES);
    chained_crypt(mode, chained, in, out, ready);
    return true;
}

ALWAYS_INLINE bool block_update(const struct descriptor *mode, struct chained_cipher *chained,
                                uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                                size_t bytes)
{
    if (RARELY(chained->tls_version != 0 || !chained_is_usual(chained, out, room, in, bytes)))
        return block_update_any(mode, chained, out, written, room, in, bytes);
    if (RARELY(chained->chain.kept_bytes != 0 || bytes % BLOCK_BYTES != 0)) {
        if (chained->chain.kept_bytes + bytes >= BLOCK_BYTES)
            return block_update_any(mode, chained, out, written, room, in, bytes);
        *written = 0;
        keep_bytes(&chained->chain.kept, &chained->chain.kept_bytes, in, bytes);
        return true;
    }
    if (block_holds_last_back(chained))
        return block_update_holding_back(mode, chained, out, written, in, bytes);
    *written = bytes;
    chained_crypt(mode, chained, in, out, bytes);
    return true;
}

/* Decrypts the block that was held back, and gives what precedes its padding. */
ALWAYS_INLINE bool block_remove_padding(const struct descriptor *mode,
                                        struct chained_cipher *chained, uint8_t *out,
                                        size_t *written, size_t room)
{
    block *last = &chained->chain.kept;

    chained_crypt(mode, chained, last->bytes, last->bytes, BLOCK_BYTES);

    size_t bytes = padding_remove(last, out, out != NULL ? room : 0);

    if (bytes == PADDING_IS_WRONG)
        return FAIL_AS_DEFAULT(chained->base.provider, PROV_R_BAD_DECRYPT);
    if (!chained_check_call(&chained->base, out, room, bytes, NULL, 0))
        return false;
    chained->chain.kept_bytes = 0;
    *written = bytes;
    return true;
}

ALWAYS_INLINE bool block_final(const struct descriptor *mode, struct chained_cipher *chained,
                               uint8_t *out, size_t *written, size_t room)
{
    *written = 0;
    if (!chained_check_call(&chained->base, out, room, 0, NULL, 0))
        return false;
    if (chained->tls_version != 0)
        return FAIL_AS_DEFAULT(chained->base.provider, PROV_R_CIPHER_OPERATION_FAILED);
    if (chained->padding_is_off && chained->chain.kept_bytes == 0)
        return true;
    if (block_holds_last_back(chained) && chained->chain.kept_bytes == BLOCK_BYTES)
        return block_remove_padding(mode, chained, out, written, room);
    return block_write_last(mode, chained, out, written, room);
}

/* No padding, and no waiting. As in OpenSSL, ECB passes over a partial last block. */
ALWAYS_INLINE bool block_cipher(const struct descriptor *mode, struct chained_cipher *chained,
                                uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                                size_t bytes)
{
    if (bytes % BLOCK_BYTES == 0 && chained_try_pass(mode, chained, out, written, room, in, bytes))
        return true;
    if (!chained_check_call(&chained->base, out, room, bytes, in, bytes))
        return false;
    if (bytes % BLOCK_BYTES != 0 && mode->evp_mode != EVP_CIPH_ECB_MODE)
        return FAIL(chained->base.provider, PROV_R_CIPHER_OPERATION_FAILED,
                    "EVP_Cipher takes only whole blocks");
    *written = bytes;
    chained_crypt(mode, chained, in, out, bytes - bytes % BLOCK_BYTES);
    return true;
}

#endif
