#include "modes/ocb.h"
#include "evp/aead.h"
#include "evp/algorithm.h"
#include "modes/tag.h"

#include <openssl/err.h>

struct ocb_cipher {
    union {
        struct aead_cipher aead;
        struct cipher base;
    };
    struct ocb message;
};

static const struct descriptor descriptor = {
    .evp_mode = EVP_CIPH_OCB_MODE,
    .is_aead = true,
    .has_custom_iv = true,
    .block_bytes = BLOCK_BYTES,
    .iv_bytes = OCB_STANDARD_NONCE_BYTES,
    .max_iv_bytes = OCB_MAX_NONCE_BYTES,
    .tag_bytes = BLOCK_BYTES,
    .context_size = sizeof(struct ocb_cipher),
    .extra_keys = WITH_SECOND_KEY,
    .operations =
        OPERATION(AES_OCB_ENCRYPT) | OPERATION(AES_OCB_DECRYPT) | OPERATION(AES_ECB_ENCRYPT),
    .set_key = keys_set,
};

ALWAYS_INLINE bool evp_init(struct ocb_cipher *ocb, enum direction direction, const uint8_t *key,
                            size_t key_bytes, const uint8_t *iv, size_t iv_bytes)
{
    ocb->message.aad.kept_bytes = ocb->message.text.kept_bytes = 0;
    if (!cipher_init(&descriptor, &ocb->base, direction, key, key_bytes, iv, iv_bytes))
        return false;
    if (key != NULL)
        ocb_take_key(&ocb->message, &ocb->base.keys);
    return true;
}

/* The tag's length enters the nonce block here. Fails silently. */
ALWAYS_INLINE bool ensure_running(struct ocb_cipher *ocb)
{
    struct cipher *cipher = &ocb->base;

    if (cipher->iv_state == IV_PENDING && cipher->has_key && cipher->tag_bytes != 0) {
        ocb_start(&ocb->message, &cipher->keys, cipher->iv.bytes, cipher->iv_bytes,
                  cipher->tag_bytes);
        cipher->iv_state = IV_RUNNING;
    }
    return cipher->iv_state == IV_RUNNING;
}

static inline bool check_input(const struct cipher *cipher, const uint8_t *in, size_t bytes)
{
    return (in != NULL && !is_negative_length(bytes)) ||
           FAIL(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED,
                "the input is missing, or its length is negative");
}

/* Reports whole blocks only, of AAD too. */
OUT_OF_LINE int update_any(void *context, uint8_t *out, size_t *written, size_t room,
                           const uint8_t *in, size_t bytes)
{
    struct ocb_cipher *ocb = context;
    const struct ocb_input *input = out == NULL ? &ocb->message.aad : &ocb->message.text;

    *written = 0;
    if (!ensure_running(ocb))
        return false;
    if (bytes == 0)
        return true;

    size_t ready = (input->kept_bytes + bytes) / BLOCK_BYTES * BLOCK_BYTES;

    if (!check_input(&ocb->base, in, bytes) || !cipher_check_room(&ocb->base, room, ready))
        return false;
    *written = ready;
    ocb_update(&ocb->message, &ocb->base.keys, in, out, bytes, ocb->base.direction);
    return true;
}

/* Text that completes no block is only kept. Apart from the rest, that has no registers to save. */
static int evp_update(void *context, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                      size_t bytes)
{
    struct ocb_cipher *ocb = context;
    struct ocb_input *text = &ocb->message.text;

    if (bytes >= BLOCK_BYTES - (size_t)text->kept_bytes || ocb->base.iv_state != IV_RUNNING ||
        in == NULL || out == NULL)
        return update_any(context, out, written, room, in, bytes);
    *written = 0;
    keep_bytes(&text->kept, &text->kept_bytes, in, bytes);
    return true;
}

/* A wrong tag fails silently, and another may then be tried. */
static int evp_final(void *context, uint8_t *out, size_t *written, size_t room)
{
    struct ocb_cipher *ocb = context;
    struct cipher *cipher = context;

    *written = 0;
    if (!ensure_running(ocb))
        return false;

    size_t bytes = ocb->message.text.kept_bytes;
    block tag = {0};

    if (!cipher_check_room(cipher, out != NULL ? room : 0, bytes))
        return false;
    if (cipher->direction == ENCRYPT) {
        ocb_finish(&ocb->message, &cipher->keys, out, ENCRYPT, &ocb->aead.tag, cipher->tag_bytes);
    } else {
        ocb_finish(&ocb->message, &cipher->keys, out, DECRYPT, &tag, BLOCK_BYTES);
        if (!tags_match(&tag, &ocb->aead.tag, cipher->tag_bytes))
            return false;
    }
    if (cipher->tag_bytes == 0)
        return false;
    cipher->iv_state = IV_SPENT;
    *written = bytes;
    return true;
}

static int evp_cipher(void *context, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                      size_t bytes)
{
    struct ocb_cipher *ocb = context;

    if (in == NULL)
        return evp_final(context, out, written, room);
    if (!cipher_check_room(&ocb->base, room, bytes))
        return false;
    if (!ensure_running(ocb))
        return FAIL_AS_DEFAULT(ocb->base.provider, PROV_R_CIPHER_OPERATION_FAILED);
    if (!check_input(&ocb->base, in, bytes))
        return false;
    if (out == NULL)
        ocb_update_any(&ocb->message, &ocb->base.keys, in, NULL, bytes, ocb->base.direction);
    else
        ocb_crypt_at_once(&ocb->message, &ocb->base.keys, in, out, bytes, ocb->base.direction);
    *written = bytes;
    return true;
}

static bool check_tag_type(const struct cipher *cipher, const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_OCTET_STRING ||
           FAIL_AS_DEFAULT(cipher->provider, PROV_R_FAILED_TO_GET_PARAMETER);
}

static inline bool get_tag(struct cipher *cipher, OSSL_PARAM *param)
{
    if (!check_tag_type(cipher, param))
        return false;
    if (cipher->direction != ENCRYPT ||
        (param->data != NULL && param->data_size != cipher->tag_bytes))
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_TAG_LENGTH);
    return aead_write_tag(cipher, param, cipher->tag_bytes);
}

/* A running message goes on with the length that it started with, and only its tag is cut. */
static bool set_tag_length(struct cipher *cipher, size_t bytes)
{
    if (bytes > BLOCK_BYTES)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_TAG_LENGTH);
    cipher->tag_bytes = (uint8_t)bytes;
    return true;
}

static inline bool set_tag(struct cipher *cipher, OSSL_PARAM *param)
{
    if (!check_tag_type(cipher, param))
        return false;
    if (param->data == NULL)
        return set_tag_length(cipher, param->data_size);
    if (cipher->direction != DECRYPT)
        return FAIL_AS_DEFAULT(cipher->provider, ERR_R_PASSED_INVALID_ARGUMENT);
    if (param->data_size != cipher->tag_bytes)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_TAG_LENGTH);
    aead_read_tag(cipher, param);
    return true;
}

/* A length out of range fails silently. */
static bool set_iv_length(struct cipher *cipher, OSSL_PARAM *param)
{
    uint64_t bytes;

    if (!READ_NUMBER(bytes, SIZE_MAX) || bytes == 0 || bytes > OCB_MAX_NONCE_BYTES)
        return false;
    if (aead_change_iv_length(cipher, (uint8_t)bytes))
        cipher->iv_state = IV_NONE;
    return true;
}

#define NAMES(CIPHER)                                                                              \
    CIPHER(128, "AES-128-OCB") CIPHER(192, "AES-192-OCB") CIPHER(256, "AES-256-OCB")

#define GETTABLE(PARAM)                                                                            \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TAG, OCTETS, get_tag(cipher, param))                              \
    PARAM(OSSL_CIPHER_PARAM_IVLEN, SIZE, WRITE_NUMBER(cipher->iv_bytes))                           \
    PARAM(OSSL_CIPHER_PARAM_KEYLEN, SIZE, WRITE_NUMBER(cipher->key_bytes))                         \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TAGLEN, SIZE, WRITE_NUMBER(cipher->tag_bytes))                    \
    PARAM(OSSL_CIPHER_PARAM_IV, OCTETS, aead_get_iv(cipher, param))                                \
    PARAM(OSSL_CIPHER_PARAM_UPDATED_IV, OCTETS, aead_get_iv(cipher, param))

#define SETTABLE(PARAM)                                                                            \
    PARAM(OSSL_CIPHER_PARAM_AEAD_TAG, OCTETS, set_tag(cipher, param))                              \
    PARAM(OSSL_CIPHER_PARAM_IVLEN, SIZE, set_iv_length(cipher, param))                             \
    PARAM(OSSL_CIPHER_PARAM_KEYLEN, SIZE, aead_confirm_key_length(cipher, param))

DEFINE_CIPHERS(ocb_ciphers, "ocb");
