#include "modes/xts.h"
#include "evp/algorithm.h"
#include "evp/chained.h"

struct xts_cipher {
    struct chained_cipher chained;
    block number, tweak; /* as init found the first, and made the second of it */
};

static const struct descriptor descriptor = {
    .evp_mode = EVP_CIPH_XTS_MODE,
    .has_custom_iv = true,
    .iv_bytes = BLOCK_BYTES,
    .context_size = sizeof(struct xts_cipher),
    .extra_keys = WITH_SECOND_KEY,
    .operations = OPERATION(AES_XTS_ENCRYPT) | OPERATION(AES_XTS_DECRYPT) |
                  OPERATION(AES_ECB_ENCRYPT) | OPERATION(AES_ECB_DECRYPT),
    .set_key = xts_set_key,
    .is_shareable = true,
};

/*
 * As in OpenSSL, a key works the way of the init that brought it, whatever later ones say. One with
 * equal halves is weak, and may only decrypt what it once wrote.
 */
ALWAYS_INLINE bool take_key(struct cipher *cipher, const uint8_t *key, size_t key_bytes)
{
    if (cipher->direction == ENCRYPT && key_bytes == cipher->key_bytes &&
        xts_halves_are_equal(key, key_bytes))
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_XTS_DUPLICATED_KEYS);
    if (!cipher_take_key(&descriptor, cipher, key, key_bytes))
        return false;
    keys_turn(&cipher->keys, cipher->direction);
    return true;
}

ALWAYS_INLINE bool evp_init(struct xts_cipher *xts, enum direction direction, const uint8_t *key,
                            size_t key_bytes, const uint8_t *iv, size_t iv_bytes)
{
    struct cipher *cipher = &xts->chained.base;
    bool succeeded = chained_take_iv(&descriptor, &xts->chained, direction, iv, iv_bytes) &&
                     (key == NULL || take_key(cipher, key, key_bytes));

    if (cipher->has_key && cipher->iv_state != IV_NONE) {
        xts->number = xts->chained.chain.state.chain;
        /* The caller's IV can be read sooner than the copy that was just stored. */
        xts_make_tweak(&cipher->keys, succeeded && iv != NULL ? iv : xts->number.bytes,
                       &xts->tweak);
    }
    return succeeded;
}

/* A caller that got `updated-iv` as a pointer may write another unit's number there. */
static inline bool number_was_changed(const struct xts_cipher *xts)
{
    block_vector change = xts->chained.chain.state.chain.whole ^ xts->number.whole;

    return (change[0] | change[1]) != 0;
}

OUT_OF_LINE void crypt_renumbered_unit(struct chained_cipher *chained, const uint8_t *in,
                                       uint8_t *out, size_t bytes)
{
    block tweak;

    xts_make_tweak(&chained->base.keys, chained->chain.state.chain.bytes, &tweak);
    xts_crypt(&chained->base.keys, &tweak, in, out, bytes);
    secret_wipe(&tweak, sizeof tweak);
}

/* Most of its failures are silent, as in OpenSSL. */
ALWAYS_INLINE bool crypt_unit(struct xts_cipher *xts, uint8_t *out, size_t *written,
                              const uint8_t *in, size_t bytes)
{
    struct cipher *cipher = &xts->chained.base;

    if (!cipher->has_key || cipher->iv_state == IV_NONE || out == NULL || in == NULL ||
        bytes < BLOCK_BYTES)
        return false;
    if (bytes > XTS_MAX_BYTES)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_XTS_DATA_UNIT_IS_TOO_LARGE);
    *written = bytes;
    if (RARELY(number_was_changed(xts)))
        crypt_renumbered_unit(&xts->chained, in, out, bytes);
    else
        xts_crypt(&cipher->keys, &xts->tweak, in, out, bytes);
    return true;
}

static int evp_cipher(void *context, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                      size_t bytes)
{
    return cipher_check_room(context, room, bytes) && crypt_unit(context, out, written, in, bytes);
}

static int evp_update(void *context, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                      size_t bytes)
{
    const struct cipher *cipher = context;

    return cipher_check_room(cipher, room, bytes) &&
           (crypt_unit(context, out, written, in, bytes) ||
            FAIL_AS_DEFAULT(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED));
}

static int evp_final(void *context ossl_unused, uint8_t *out ossl_unused, size_t *written,
                     size_t room ossl_unused)
{
    *written = 0;
    return true;
}

/* Only the present length is taken, and any other fails silently. */
static bool set_key_length(struct cipher *cipher, OSSL_PARAM *param)
{
    uint64_t bytes;

    return READ_NUMBER(bytes, SIZE_MAX) && bytes == cipher->key_bytes;
}

#define NAMES(CIPHER)                                                                              \
    CIPHER(256, "AES-128-XTS:1.3.111.2.1619.0.1.1")                                                \
    CIPHER(512, "AES-256-XTS:1.3.111.2.1619.0.1.2")
#define GETTABLE(PARAM) CHAINED_GETTABLE(PARAM, NULL)
#define SETTABLE(PARAM) PARAM(OSSL_CIPHER_PARAM_KEYLEN, SIZE, set_key_length(cipher, param))

DEFINE_CIPHERS(xts_ciphers, "xts");
