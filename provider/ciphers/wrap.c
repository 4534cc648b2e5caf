/* Key wrap has four forms: with and without padding, and with AES running forwards or backwards. */
#include "modes/wrap.h"
#include "evp/algorithm.h"
#include "evp/chained.h"
#include "evp/release.h"

#include <openssl/err.h>

struct wrap_cipher {
    union {
        struct chained_cipher chained; /* its chain is the IV, and never advances */
        struct cipher base;
    };
    bool is_inverse;
    bool is_spent; /* since the last init, in the releases that take one update */
};

#define DESCRIPTOR(its_iv_bytes)                                                                   \
    {                                                                                              \
        .evp_mode = EVP_CIPH_WRAP_MODE, .has_custom_iv = true, .block_bytes = SEMIBLOCK_BYTES,     \
        .iv_bytes = (its_iv_bytes), .context_size = sizeof(struct wrap_cipher),                    \
        .operations = OPERATION(AES_WRAP_ENCRYPT) | OPERATION(AES_WRAP_DECRYPT),                   \
        .set_key = keys_set, .is_shareable = true, .is_serial = true                               \
    }

static const struct descriptor descriptor = DESCRIPTOR(WRAP_IV_BYTES);
static const struct descriptor padded_descriptor = DESCRIPTOR(PADDED_WRAP_IV_BYTES);

static bool is_padded(const struct wrap_cipher *wrap)
{
    return !wrap->chained.padding_is_off;
}

ALWAYS_INLINE bool evp_init(struct wrap_cipher *wrap, enum direction direction, const uint8_t *key,
                            size_t key_bytes, const uint8_t *iv, size_t iv_bytes)
{
    wrap->is_spent = false;
    if (!(is_padded(wrap)
              ? chained_take_iv(&padded_descriptor, &wrap->chained, direction, iv, iv_bytes)
              : chained_take_iv(&descriptor, &wrap->chained, direction, iv, iv_bytes)) ||
        !cipher_take_key(&descriptor, &wrap->base, key, key_bytes))
        return false;
    /* As in OpenSSL, AES runs the way of the init that brought the key, whatever later ones say. */
    if (key != NULL)
        keys_turn(&wrap->base.keys, (direction == ENCRYPT) != wrap->is_inverse ? ENCRYPT : DECRYPT);
    return true;
}

/*
 * OpenSSL 3's own key wrap reports these failures as a success of length -1, at which EVP adds an
 * error. Programs see that one, so we add it. But we do fail, or EVP_Cipher would accept a forgery.
 */
__attribute__((cold)) static bool refuse(const struct provider *provider, int reason)
{
    (void)FAIL_AS_DEFAULT(provider, reason);
    return !release_has(provider, WRAP_WAS_REVISED) &&
           FAIL_AS_DEFAULT(provider, ERR_PACK(ERR_LIB_EVP, 0, EVP_R_UPDATE_ERROR));
}

/* With no output it only gives the length, which when unwrapping includes any padding. */
static bool crypt_message(struct wrap_cipher *wrap, uint8_t *out, size_t *written,
                          const uint8_t *in, size_t bytes)
{
    struct cipher *cipher = &wrap->base;
    bool encrypts = cipher->direction == ENCRYPT;
    size_t text_bytes = encrypts ? bytes : bytes - SEMIBLOCK_BYTES;

    if ((bytes % SEMIBLOCK_BYTES != 0 && !(encrypts && is_padded(wrap))) || text_bytes == 0)
        return refuse(cipher->provider, PROV_R_INVALID_INPUT_LENGTH);
    if (out == NULL && bytes < WRAP_LIMIT_BYTES) {
        *written = encrypts ? wrapped_bytes(text_bytes) : text_bytes;
        return true;
    }
    /* Otherwise a program that feeds a file in pieces would write what it cannot read. */
    if (wrap->is_spent)
        return FAIL_AS_DEFAULT(cipher->provider, EVP_R_UPDATE_ERROR);
    if (release_has(cipher->provider, WRAP_WAS_REVISED))
        wrap->is_spent = true;
    if (bytes >= WRAP_LIMIT_BYTES || (text_bytes == SEMIBLOCK_BYTES && !is_padded(wrap)))
        return refuse(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED);
    if (!cipher->has_key)
        return FAIL(cipher->provider, PROV_R_NO_KEY_SET, "key wrap has no key");

    const uint8_t *iv = cipher->iv_state != IV_NONE ? wrap->chained.chain.state.chain.bytes : NULL;
    struct wrap_message message = {&cipher->keys, iv, is_padded(wrap), in, out, bytes};

    *written = encrypts ? wrap_seal(&message) : wrap_open(&message);
    return *written != 0 || refuse(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED);
}

/* EVP invents `room`, and gives less than padded wrapping needs. So only the input must fit. */
static int evp_update(void *context, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                      size_t bytes)
{
    struct wrap_cipher *wrap = context;

    *written = 0;
    if (bytes == 0)
        return true;
    if (!cipher_check_room(&wrap->base, room, bytes) || in == NULL)
        return false;
    return crypt_message(wrap, out, written, in, bytes);
}

static int evp_final(void *context ossl_unused, uint8_t *out ossl_unused, size_t *written,
                     size_t room ossl_unused)
{
    *written = 0;
    return true;
}

static bool confirm_key_length(struct cipher *cipher, OSSL_PARAM *param)
{
    uint64_t bytes;

    return READ_NUMBER(bytes, SIZE_MAX) && cipher_check_key_length(cipher, bytes);
}

static void *set_form(struct wrap_cipher *wrap, bool is_inverse)
{
    if (wrap != NULL) {
        wrap->chained.padding_is_off = wrap->base.iv_bytes == WRAP_IV_BYTES;
        wrap->is_inverse = is_inverse;
    }
    return wrap;
}

OUT_OF_LINE void *new_context(void *provider, const struct descriptor *form, size_t key_bytes)
{
    return cipher_new(provider, form, key_bytes, "wrap");
}

#define FORMS(CIPHER, bits, oid, padded_oid)                                                       \
    CIPHER(plain_##bits, bits, descriptor, false,                                                  \
           "AES-" #bits "-WRAP:id-aes" #bits "-wrap:AES" #bits "-WRAP:" oid)                       \
    CIPHER(padded_##bits, bits, padded_descriptor, false,                                          \
           "AES-" #bits "-WRAP-PAD:id-aes" #bits "-wrap-pad:AES" #bits "-WRAP-PAD:" padded_oid)    \
    CIPHER(inverse_##bits, bits, descriptor, true, "AES-" #bits "-WRAP-INV:AES" #bits "-WRAP-INV") \
    CIPHER(padded_inverse_##bits, bits, padded_descriptor, true,                                   \
           "AES-" #bits "-WRAP-PAD-INV:AES" #bits "-WRAP-PAD-INV")
#define NAMES(CIPHER)                                                                              \
    FORMS(CIPHER, 128, "2.16.840.1.101.3.4.1.5", "2.16.840.1.101.3.4.1.8")                         \
    FORMS(CIPHER, 192, "2.16.840.1.101.3.4.1.25", "2.16.840.1.101.3.4.1.28")                       \
    FORMS(CIPHER, 256, "2.16.840.1.101.3.4.1.45", "2.16.840.1.101.3.4.1.48")
#define GETTABLE(PARAM) CHAINED_GETTABLE(PARAM, NULL)
/* OpenSSL 3 lists the parameters of the other modes too, and ignores them. */
#define SETTABLE(PARAM)                                                                            \
    PARAM(OSSL_CIPHER_PARAM_KEYLEN, SIZE, confirm_key_length(cipher, param))                       \
    PARAM(OSSL_CIPHER_PARAM_PADDING, UNSIGNED, true)                                               \
    PARAM(OSSL_CIPHER_PARAM_USE_BITS, UNSIGNED, true)                                              \
    PARAM(OSSL_CIPHER_PARAM_TLS_VERSION, UNSIGNED, true)                                           \
    PARAM(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, SIZE, true)                                              \
    PARAM(OSSL_CIPHER_PARAM_NUM, UNSIGNED, true)

/* As in OpenSSL there is no `cipher` call, so EVP_Cipher makes an update and returns 1 or 0. */
#define DEFINE_FORM(id, bits, form, is_inverse, names)                                             \
    static void *new_##id(void *provider)                                                          \
    {                                                                                              \
        return set_form(new_context(provider, &(form), (bits) / 8), is_inverse);                   \
    }                                                                                              \
    DEFINE_FUNCTIONS(id, form, bits, NULL)
#define LIST_FORM(id, bits, form, is_inverse, names) LIST_ALGORITHM(id, names)

DEFINE_SHARED_CALLS
NAMES(DEFINE_FORM)

static const OSSL_ALGORITHM algorithms[] = {NAMES(LIST_FORM){0}};
const struct mode_ciphers wrap_ciphers = {"wrap", &descriptor, algorithms};
