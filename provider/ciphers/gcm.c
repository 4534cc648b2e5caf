#include "evp/algorithm.h"
#include "evp/gcm_records.h"
#include "evp/release.h"

static const struct descriptor descriptor = {
    .evp_mode = EVP_CIPH_GCM_MODE,
    .is_aead = true,
    .has_custom_iv = true,
    .iv_bytes = GCM_STANDARD_IV_BYTES,
    .max_iv_bytes = LONGEST_IV_BYTES,
    .context_size = sizeof(struct gcm_cipher),
    .extra_keys = WITH_HASH_KEY,
    .operations = OPERATION(GCM_OPERATIONS),
    .set_key = gcm_set_key,
};

ALWAYS_INLINE bool evp_init(struct gcm_cipher *gcm, enum direction direction, const uint8_t *key,
                            size_t key_bytes, const uint8_t *iv, size_t iv_bytes)
{
    if (key == NULL)
        keys_prefetch(&gcm->base.keys); /* the first call of a TLS 1.3 record */
    if (!cipher_init(&descriptor, &gcm->base, direction, key, key_bytes, iv, iv_bytes))
        return false;
    if (iv != NULL)
        gcm->message.iv_was_drawn = false;
    if (key == NULL)
        return true;
    gcm->message.tls_records_sealed = 0;
    /* OpenSSL would go on with the hash key as its keystream, and accept a tag of zeros. */
    if (gcm->base.iv_state == IV_RUNNING)
        gcm->base.iv_state = IV_ORPHANED;
    return true;
}

ALWAYS_INLINE bool ensure_running(struct gcm_cipher *gcm)
{
    if (gcm->base.iv_state == IV_RUNNING)
        return true;
    if (!gcm->base.has_key || gcm->base.iv_state >= IV_SPENT ||
        (gcm->base.iv_state == IV_NONE && !gcm_draw_iv(gcm)))
        return false;
    gcm_start_with_stored_iv(gcm);
    return true;
}

OUT_OF_LINE bool refuse_missing_tag(const struct provider *provider)
{
    return release_has(provider, GCM_NAMES_MISSING_TAG) &&
           FAIL_AS_DEFAULT(provider, PROV_R_TAG_NOT_SET);
}

ALWAYS_INLINE bool finish(struct gcm_cipher *gcm)
{
    if (gcm->base.direction == ENCRYPT) {
        gcm->base.iv_state = IV_SPENT;
        gcm->base.tag_bytes = GCM_TAG_BYTES;
        gcm_tag(&gcm->message, &gcm->base.keys, &gcm->aead.tag);
        return true;
    }
    if (RARELY(gcm->base.tag_bytes == 0))
        return refuse_missing_tag(gcm->base.provider);
    gcm->base.iv_state = IV_SPENT;
    return gcm_tag_matches(&gcm->message, &gcm->base.keys, &gcm->aead.tag, gcm->base.tag_bytes);
}

/* Fails silently. */
ALWAYS_INLINE bool process(struct gcm_cipher *gcm, uint8_t *out, size_t *written, const uint8_t *in,
                           size_t bytes)
{
    /* With 64 bits, a negative length is beyond GCM's limits anyway. */
    if (sizeof bytes < sizeof(uint64_t) && is_negative_length(bytes))
        return false;
    if (gcm->message.awaits_tls_record)
        return gcm_process_record(gcm, out, written, in, bytes);
    if (!ensure_running(gcm))
        return false;
    if (in == NULL)
        return finish(gcm);
    *written = bytes;
    if (out == NULL)
        return gcm_add_aad(&gcm->message, &gcm->base.keys, in, bytes);
    if (bytes == 0)
        gcm_pad_aad(&gcm->message);
    return gcm_crypt(&gcm->message, &gcm->base.keys, in, out, bytes, gcm->base.direction);
}

OUT_OF_LINE int refuse_update(const struct cipher *cipher, size_t *written)
{
    *written = 0;
    if (cipher->iv_state == IV_ORPHANED)
        return FAIL(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED,
                    "a new key in the middle of a message needs a new IV");
    return FAIL_AS_DEFAULT(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED);
}

OUT_OF_LINE int update_any(void *context, uint8_t *out, size_t *written, size_t room,
                           const uint8_t *in, size_t bytes)
{
    *written = 0;
    if (bytes == 0)
        return true;
    return cipher_check_room(context, room, bytes) &&
           (process(context, out, written, in, bytes) || refuse_update(context, written));
}

/* Whether a call brings data to a message that runs, or that can start without any hashing. */
static inline bool is_usual(const struct gcm_cipher *gcm, size_t room, const uint8_t *in,
                            size_t bytes)
{
    const struct cipher *cipher = &gcm->base;

    return in != NULL && bytes != 0 && room >= bytes && !gcm->message.awaits_tls_record &&
           (cipher->iv_state == IV_RUNNING || (cipher->iv_state == IV_PENDING && cipher->has_key &&
                                               cipher->iv_bytes == GCM_STANDARD_IV_BYTES));
}

/* In the usual case the compiler drops most of `process`, and has no registers to save. */
static int evp_update(void *context, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                      size_t bytes)
{
    if (RARELY(!is_usual(context, room, in, bytes)))
        return update_any(context, out, written, room, in, bytes);
    if (RARELY(!process(context, out, written, in, bytes)))
        return refuse_update(context, written);
    return true;
}

static int evp_cipher(void *context, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                      size_t bytes)
{
    bool succeeded =
        cipher_check_room(context, room, bytes) && process(context, out, written, in, bytes);

    *written = succeeded ? bytes : 0;
    return succeeded;
}

static int evp_final(void *context, uint8_t *out, size_t *written, size_t room)
{
    struct gcm_cipher *gcm = context;

    *written = 0;
    if (gcm->base.iv_state == IV_RUNNING && !gcm->message.awaits_tls_record)
        return finish(gcm);
    return evp_cipher(context, out, written, room, NULL, 0);
}

/* With neither data nor a size, the caller asks for the size. */
static inline bool get_tag(struct cipher *cipher, OSSL_PARAM *param)
{
    size_t bytes = param->data == NULL && param->data_size == 0 ? GCM_TAG_BYTES : param->data_size;

    if (cipher->direction != ENCRYPT || cipher->tag_bytes == 0 || bytes == 0 ||
        bytes > GCM_TAG_BYTES)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_TAG);
    return aead_write_tag(cipher, param, bytes);
}

static bool get_iv(struct cipher *cipher, OSSL_PARAM *param)
{
    if (cipher->iv_state == IV_NONE) {
        if (!release_has(cipher->provider, GCM_DRAWS_IV_WHEN_READ) || !gcm_draw_iv(as_gcm(cipher)))
            return false;
        cipher->iv_state = IV_PENDING;
    }
    return aead_get_iv(cipher, param);
}

/* As in OpenSSL, a tag that is refused when encrypting has still replaced the last one. */
static inline bool set_tag(struct cipher *cipher, OSSL_PARAM *param)
{
    if (!param_has_octets(param) || param->data_size > GCM_TAG_BYTES)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_FAILED_TO_GET_PARAMETER);
    aead_read_tag(cipher, param);
    if (cipher->direction != DECRYPT || param->data_size == 0)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_TAG);
    cipher->tag_bytes = (uint8_t)param->data_size;
    return true;
}

static bool set_iv_length(struct cipher *cipher, OSSL_PARAM *param)
{
    uint64_t bytes;

    if (!READ_NUMBER(bytes, SIZE_MAX) || !cipher_make_room_for_iv(&descriptor, cipher, bytes))
        return false;
    if (aead_change_iv_length(cipher, (uint8_t)bytes))
        cipher->iv_state = IV_SPENT;
    return true;
}

#define NAMES(CIPHER)                                                                              \
    CIPHER(128, "AES-128-GCM:id-aes128-GCM:2.16.840.1.101.3.4.1.6")                                \
    CIPHER(192, "AES-192-GCM:id-aes192-GCM:2.16.840.1.101.3.4.1.26")                               \
    CIPHER(256, "AES-256-GCM:id-aes256-GCM:2.16.840.1.101.3.4.1.46")

/* core_names.h has "iv-generated" only from OpenSSL 3.4. */
#define GETTABLE(PARAM)                                                                            \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TAG, OCTETS, get_tag(cipher, param))                              \
    PARAM(OSSL_CIPHER_PARAM_IVLEN, SIZE, WRITE_NUMBER(cipher->iv_bytes))                           \
    PARAM(OSSL_CIPHER_PARAM_KEYLEN, SIZE, WRITE_NUMBER(cipher->key_bytes))                         \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TAGLEN, SIZE,                                                     \
          WRITE_NUMBER(cipher->tag_bytes != 0 ? cipher->tag_bytes : GCM_TAG_BYTES))                \
    PARAM(OSSL_CIPHER_PARAM_IV, OCTETS, get_iv(cipher, param))                                     \
    PARAM(OSSL_CIPHER_PARAM_UPDATED_IV, OCTETS, get_iv(cipher, param))                             \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, SIZE,                                               \
          WRITE_NUMBER(as_gcm(cipher)->message.has_seen_tls_header ? GCM_TAG_BYTES : 0))           \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN, OCTETS, gcm_get_generated_iv(cipher, param))     \
    PARAM("iv-generated", UNSIGNED, WRITE_NUMBER(as_gcm(cipher)->message.iv_was_drawn))

#define SETTABLE(PARAM)                                                                            \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TAG, OCTETS, set_tag(cipher, param))                              \
    PARAM(OSSL_CIPHER_PARAM_IVLEN, SIZE, set_iv_length(cipher, param))                             \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD, OCTETS, gcm_set_tls_header(cipher, param))              \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED, OCTETS, gcm_set_fixed_iv(cipher, param))           \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV, OCTETS, gcm_set_invocation_iv(cipher, param))

DEFINE_CIPHERS(gcm_ciphers, "gcm");
