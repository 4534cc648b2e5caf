#include "modes/gcm_siv.h"
#include "evp/aead.h"
#include "evp/algorithm.h"
#include "modes/tag.h"

#include <limits.h>

/* OpenSSL has this mode from 3.2, and fastaes offers it on 3.0 too. */
#ifndef EVP_CIPH_GCM_SIV_MODE
#define EVP_CIPH_GCM_SIV_MODE 0x10005
#endif

struct gcm_siv_cipher {
    union {
        struct aead_cipher aead; /* its tag is the one that was computed */
        struct cipher base;
    };
    block senders_tag;
    uint64_t allows_many_texts; /* for `openssl speed`: each update is then a message */
    bool has_senders_tag, has_text, has_tag;
    struct gcm_siv message;
};

static const struct descriptor descriptor = {
    .evp_mode = EVP_CIPH_GCM_SIV_MODE,
    .must_be_named = true, /* a program that reuses a context with AAD would get other tags */
    .is_aead = true,
    .has_custom_iv = true,
    .iv_bytes = GCM_SIV_NONCE_BYTES,
    .context_size = sizeof(struct gcm_siv_cipher),
    .extra_keys = WITH_HASH_KEY | WITH_SECOND_KEY,
    .operations = OPERATION(AES_CTR32_LITTLE_ENDIAN) | OPERATION(AES_ECB_ENCRYPT) |
                  OPERATION(POLYVAL_OPERATION),
    .set_key = keys_set,
};

static struct gcm_siv_cipher *as_gcm_siv(struct cipher *cipher)
{
    return (struct gcm_siv_cipher *)cipher;
}

/* Every init begins a message, since this mode may repeat a nonce. */
ALWAYS_INLINE bool evp_init(struct gcm_siv_cipher *siv, enum direction direction,
                            const uint8_t *key, size_t key_bytes, const uint8_t *iv,
                            size_t iv_bytes)
{
    siv->has_text = siv->has_tag = false;
    if (siv->base.iv_state == IV_RUNNING)
        siv->base.iv_state = IV_PENDING;
    return cipher_init(&descriptor, &siv->base, direction, key, key_bytes, iv, iv_bytes);
}

static bool ensure_running(struct cipher *cipher)
{
    if (!cipher->has_key)
        return FAIL(cipher->provider, PROV_R_NO_KEY_SET, "AES-GCM-SIV has no key");
    if (cipher->iv_state == IV_NONE)
        return FAIL(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED, "AES-GCM-SIV has no nonce");
    if (cipher->iv_state == IV_PENDING) {
        gcm_siv_start(&as_gcm_siv(cipher)->message, &cipher->keys, cipher->iv.bytes,
                      cipher->key_bytes);
        cipher->iv_state = IV_RUNNING;
    }
    return true;
}

/* The whole text comes in one call. A second fails silently, and withdraws the tag. */
static bool crypt_text(struct gcm_siv_cipher *siv, uint8_t *out, const uint8_t *in, size_t bytes)
{
    struct keys *keys = &siv->base.keys;

    siv->has_tag = (!siv->has_text || siv->allows_many_texts) &&
                   (siv->base.direction == ENCRYPT
                        ? gcm_siv_encrypt(&siv->message, keys, in, out, bytes, &siv->aead.tag)
                        : gcm_siv_decrypt(&siv->message, keys, in, out, bytes, &siv->aead.tag,
                                          &siv->senders_tag));
    siv->has_text = true;
    return siv->has_tag;
}

static bool finish(struct gcm_siv_cipher *siv)
{
    block tag;

    if (!siv->has_tag && !crypt_text(siv, tag.bytes, tag.bytes, 0))
        return false;
    if (siv->base.direction == ENCRYPT || !siv->has_senders_tag)
        return siv->base.direction == ENCRYPT;
    secret_copy(&tag, &siv->aead.tag, sizeof tag);
    return tags_match(&tag, &siv->senders_tag, BLOCK_BYTES);
}

static int evp_cipher(void *context, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                      size_t bytes)
{
    struct gcm_siv_cipher *siv = context;
    bool succeeded = cipher_check_room(context, room, bytes) && ensure_running(context) &&
                     !is_negative_length(bytes) &&
                     (in == NULL    ? finish(siv)
                      : out == NULL ? gcm_siv_add_aad(&siv->message, &siv->base.keys, in, bytes)
                                    : crypt_text(siv, out, in, bytes));

    *written = succeeded ? bytes : 0;
    return succeeded;
}

/* No input means final, except where callers pass the AAD that they do not have. */
static int evp_update(void *context, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                      size_t bytes)
{
    const struct gcm_siv_cipher *siv = context;
    bool is_empty_aad = out == NULL && bytes == 0 && !siv->has_text;

    return evp_cipher(context, out, written, room, is_empty_aad ? (const uint8_t *)"" : in, bytes);
}

static int evp_final(void *context, uint8_t *out, size_t *written, size_t room)
{
    return evp_cipher(context, out, written, room, NULL, 0);
}

static inline bool get_tag(struct cipher *cipher, OSSL_PARAM *param)
{
    if (cipher->direction != ENCRYPT || !as_gcm_siv(cipher)->has_tag ||
        (param->data != NULL && param->data_size != BLOCK_BYTES))
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_FAILED_TO_SET_PARAMETER);
    return aead_write_tag(cipher, param, BLOCK_BYTES);
}

/* With no data, or when encrypting, it only confirms the length. */
static inline bool set_tag(struct cipher *cipher, OSSL_PARAM *param)
{
    if (param->data_type != OSSL_PARAM_OCTET_STRING || param->data_size != BLOCK_BYTES)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_FAILED_TO_GET_PARAMETER);
    if (cipher->direction == DECRYPT && param->data != NULL) {
        as_gcm_siv(cipher)->senders_tag.whole = load_block(param->data);
        as_gcm_siv(cipher)->has_senders_tag = true;
    }
    return true;
}

#define NAMES(CIPHER)                                                                              \
    CIPHER(128, "AES-128-GCM-SIV") CIPHER(192, "AES-192-GCM-SIV") CIPHER(256, "AES-256-GCM-SIV")

#define GETTABLE(PARAM)                                                                            \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TAG, OCTETS, get_tag(cipher, param))                              \
    PARAM(OSSL_CIPHER_PARAM_KEYLEN, SIZE, WRITE_NUMBER(cipher->key_bytes))                         \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TAGLEN, SIZE, WRITE_NUMBER(BLOCK_BYTES))

#define SETTABLE(PARAM)                                                                            \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TAG, OCTETS, set_tag(cipher, param))                              \
    PARAM(OSSL_CIPHER_PARAM_SPEED, UNSIGNED,                                                       \
          READ_NUMBER(as_gcm_siv(cipher)->allows_many_texts, UINT_MAX))                            \
    PARAM(OSSL_CIPHER_PARAM_KEYLEN, SIZE, aead_confirm_key_length(cipher, param))

DEFINE_CIPHERS(gcm_siv_ciphers, "gcm-siv");
