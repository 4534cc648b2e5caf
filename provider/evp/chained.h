/* What the ciphers without a tag share: a chain, and the same parameters. */
#ifndef FASTAES_EVP_CHAINED_H
#define FASTAES_EVP_CHAINED_H

#include "context.h"

#include <limits.h>

struct chained_cipher {
    struct cipher base;
    struct chain chain;
    uint64_t tls_mac_bytes;
    uint32_t tls_version; /* 0 outside TLS */
    bool padding_is_off;
    bool has_tls_mac; /* in the block family */
};

static inline struct chained_cipher *as_chained(struct cipher *cipher)
{
    return (struct chained_cipher *)cipher;
}

static inline bool chained_get_updated_iv(struct cipher *cipher, OSSL_PARAM *param)
{
    return WRITE_OCTETS(as_chained(cipher)->chain.state.chain.bytes, cipher->iv_bytes);
}

/* Never a copy: the MAC may lie in a buffer of the caller's that is gone. */
static inline bool chained_get_tls_mac(struct cipher *cipher, OSSL_PARAM *param, const uint8_t *mac)
{
    if (param->data_type != OSSL_PARAM_OCTET_PTR)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_FAILED_TO_SET_PARAMETER);
    return WRITE_OCTETS(mac, (size_t)as_chained(cipher)->tls_mac_bytes);
}

static inline bool chained_set_padding(struct cipher *cipher, OSSL_PARAM *param)
{
    uint64_t value;

    if (!READ_NUMBER(value, UINT_MAX))
        return false;
    as_chained(cipher)->padding_is_off = value == 0;
    return true;
}

static inline bool chained_set_tls_version(struct cipher *cipher, OSSL_PARAM *param)
{
    uint64_t value;

    if (!READ_NUMBER(value, UINT32_MAX))
        return false;
    as_chained(cipher)->tls_version = (uint32_t)value;
    return true;
}

/* In the block family it can be read back, and has no effect. */
static inline bool chained_set_num(struct cipher *cipher, OSSL_PARAM *param)
{
    uint64_t value;

    if (!READ_NUMBER(value, BLOCK_BYTES - 1))
        return false;
    as_chained(cipher)->chain.used = (uint8_t)value;
    return true;
}

#define CHAINED_GETTABLE(PARAM, tls_mac)                                                           \
    PARAM(OSSL_CIPHER_PARAM_IVLEN, SIZE, WRITE_NUMBER(cipher->iv_bytes))                           \
    PARAM(OSSL_CIPHER_PARAM_KEYLEN, SIZE, WRITE_NUMBER(cipher->key_bytes))                         \
    PARAM(OSSL_CIPHER_PARAM_PADDING, UNSIGNED, WRITE_NUMBER(!as_chained(cipher)->padding_is_off))  \
    PARAM(OSSL_CIPHER_PARAM_IV, OCTETS, WRITE_OCTETS(cipher->iv.bytes, cipher->iv_bytes))          \
    PARAM(OSSL_CIPHER_PARAM_UPDATED_IV, OCTETS, chained_get_updated_iv(cipher, param))             \
    PARAM(OSSL_CIPHER_PARAM_NUM, UNSIGNED, WRITE_NUMBER(as_chained(cipher)->chain.used))           \
    PARAM(OSSL_CIPHER_PARAM_TLS_MAC, POINTER, chained_get_tls_mac(cipher, param, tls_mac))

/* "use-bits" matters only to CFB with segments of one bit. */
#define CHAINED_SETTABLE(PARAM, set_num)                                                           \
    PARAM(OSSL_CIPHER_PARAM_PADDING, UNSIGNED, chained_set_padding(cipher, param))                 \
    PARAM(OSSL_CIPHER_PARAM_USE_BITS, UNSIGNED, READ_NUMBER((uint64_t){0}, UINT_MAX))              \
    PARAM(OSSL_CIPHER_PARAM_TLS_VERSION, UNSIGNED, chained_set_tls_version(cipher, param))         \
    PARAM(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, SIZE,                                                    \
          READ_NUMBER(as_chained(cipher)->tls_mac_bytes, SIZE_MAX))                                \
    PARAM(OSSL_CIPHER_PARAM_NUM, UNSIGNED, set_num(cipher, param))

ALWAYS_INLINE bool chained_take_iv(const struct descriptor *mode, struct chained_cipher *chained,
                                   enum direction direction, const uint8_t *iv, size_t iv_bytes)
{
    chain_leave_block(&chained->chain);
    if (mode->iv_bytes == 0)
        iv = NULL;
    if (!cipher_take_iv(mode, &chained->base, direction, iv, iv_bytes))
        return false;
    if (iv != NULL || (mode->rewinds && chained->base.iv_state != IV_NONE))
        chained->chain.state.chain = chained->base.iv;
    return true;
}

ALWAYS_INLINE bool chained_init(const struct descriptor *mode, struct chained_cipher *chained,
                                enum direction direction, const uint8_t *key, size_t key_bytes,
                                const uint8_t *iv, size_t iv_bytes)
{
    bool succeeded = chained_take_iv(mode, chained, direction, iv, iv_bytes) &&
                     cipher_take_key(mode, &chained->base, key, key_bytes);

    /* Even a refused init has set the direction. */
    if (mode->turns_key && chained->base.has_key)
        keys_turn(&chained->base.keys, direction);
    return succeeded;
}

/* Queues the error for a call that chained_check_call refuses. */
void chained_refuse_call(const struct cipher *cipher, bool has_buffers, size_t room,
                         size_t out_bytes);

/* Checks a call that reads `in_bytes` and writes `out_bytes`. */
ALWAYS_INLINE bool chained_check_call(const struct cipher *cipher, const uint8_t *out, size_t room,
                                      size_t out_bytes, const uint8_t *in, size_t in_bytes)
{
    bool has_buffers = !is_negative_length(in_bytes) && (in != NULL || in_bytes == 0) &&
                       (out != NULL || out_bytes == 0);

    if (RARELY(!cipher->has_key || !has_buffers || room < out_bytes)) {
        chained_refuse_call(cipher, has_buffers, room, out_bytes);
        return false;
    }
    return true;
}

ALWAYS_INLINE void chained_crypt(const struct descriptor *mode, struct chained_cipher *chained,
                                 const uint8_t *in, uint8_t *out, size_t bytes)
{
    if (bytes != 0)
        mode->crypt(&chained->chain, &chained->base.keys, in, out, bytes, chained->base.direction);
}

/* Whether a call has data, and passes chained_check_call even if it gives as much as it takes. */
ALWAYS_INLINE bool chained_is_usual(const struct chained_cipher *chained, const uint8_t *out,
                                    size_t room, const uint8_t *in, size_t bytes)
{
    return chained->base.has_key && in != NULL && out != NULL && bytes != 0 &&
           !is_negative_length(bytes) && room >= bytes;
}

/* Does the usual call. For any other, this only returns false. */
ALWAYS_INLINE bool chained_try_pass(const struct descriptor *mode, struct chained_cipher *chained,
                                    uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                                    size_t bytes)
{
    if (RARELY(!chained_is_usual(chained, out, room, in, bytes)))
        return false;
    *written = bytes;
    chained_crypt(mode, chained, in, out, bytes);
    return true;
}

#endif
