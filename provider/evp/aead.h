/*
 * The AEAD family. An IV serves one message, which starts at its first call. A call with no output
 * brings AAD, and one with no input ends the message.
 */
#ifndef FASTAES_EVP_AEAD_H
#define FASTAES_EVP_AEAD_H

#include "context.h"
#include "release.h"
#include "scrub.h"

struct aead_cipher {
    struct cipher base;
    block tag; /* the last that was set or computed */
};

static inline block *aead_tag(struct cipher *cipher)
{
    return &((struct aead_cipher *)cipher)->tag;
}

static inline bool aead_get_iv(struct cipher *cipher, OSSL_PARAM *param)
{
    if (param->data != NULL && param->data_size < cipher->iv_bytes)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_IV_LENGTH);
    return WRITE_OCTETS(cipher_iv(cipher), cipher->iv_bytes);
}

/* Returns whether that discards an IV that could still be used. */
static inline bool aead_change_iv_length(struct cipher *cipher, uint8_t bytes)
{
    if (bytes == cipher->iv_bytes)
        return false;
    cipher->iv_bytes = bytes;
    return (cipher->iv_state == IV_PENDING || cipher->iv_state == IV_RUNNING) &&
           release_has(cipher->provider, IV_LENGTH_DISCARDS_IV);
}

/* "keylen" can be set only to what it is. */
static inline bool aead_confirm_key_length(struct cipher *cipher, OSSL_PARAM *param)
{
    uint64_t bytes;

    return READ_NUMBER(bytes, SIZE_MAX) && cipher_check_key_length(cipher, bytes);
}

/* Answers with the first `bytes` of the tag. The parameter has room for them, or has no data. */
ALWAYS_INLINE bool aead_write_tag(struct cipher *cipher, OSSL_PARAM *param, size_t bytes)
{
    if (param->data_type != OSSL_PARAM_OCTET_STRING)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_FAILED_TO_SET_PARAMETER);
    if (bytes != BLOCK_BYTES || param->data == NULL)
        return WRITE_OCTETS(aead_tag(cipher)->bytes, bytes);
    param->return_size = BLOCK_BYTES;
    store_block(param->data, aead_tag(cipher)->whole);
    return true;
}

/* The parameter has at most 16 bytes. */
ALWAYS_INLINE void aead_read_tag(struct cipher *cipher, const OSSL_PARAM *param)
{
    if (param->data_size == BLOCK_BYTES)
        aead_tag(cipher)->whole = load_block(param->data);
    else
        scrubbed_copy(aead_tag(cipher)->bytes, param->data, param->data_size);
}

#endif
