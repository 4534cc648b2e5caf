#include "modes/xts.h"
#include "evp/algorithm.h"
#include "evp/chained.h"

struct xts_cipher {
    struct chained_cipher chained;
    bool halves_are_equal; /* such a key is weak, and may only decrypt what it once wrote */
    bool iv_is_lent;       /* the caller has a pointer to it, and may write there at any time */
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
    .crypt = xts_crypt,
};

static bool check_halves(const struct cipher *cipher, bool are_equal, enum direction direction)
{
    return !are_equal || direction == DECRYPT ||
           FAIL(cipher->provider, PROV_R_XTS_DUPLICATED_KEYS,
                "the halves of an encrypting key must differ");
}

ALWAYS_INLINE bool evp_init(struct xts_cipher *xts, enum direction direction, const uint8_t *key,
                            size_t key_bytes, const uint8_t *iv, size_t iv_bytes)
{
    struct cipher *cipher = &xts->chained.base;
    bool are_equal = key == NULL
                         ? xts->halves_are_equal
                         : key_bytes == cipher->key_bytes && xts_halves_are_equal(key, key_bytes);

    cipher->direction = (uint8_t)direction;
    if (!check_halves(cipher, are_equal, direction) ||
        !chained_init(&descriptor, &xts->chained, direction, key, key_bytes, iv, iv_bytes))
        return false;
    xts->halves_are_equal = are_equal;
    if (iv != NULL && cipher->has_key && !xts->iv_is_lent)
        xts_prepare_tweak(&xts->chained.chain, &cipher->keys);
    return true;
}

/* Most of its failures are silent, as in OpenSSL. */
ALWAYS_INLINE bool crypt_unit(struct xts_cipher *xts, uint8_t *out, size_t *written,
                              const uint8_t *in, size_t bytes)
{
    const struct cipher *cipher = &xts->chained.base;

    if (!cipher->has_key || cipher->iv_state == IV_NONE || out == NULL || in == NULL ||
        bytes < BLOCK_BYTES || !check_halves(cipher, xts->halves_are_equal, cipher->direction))
        return false;
    if (bytes > XTS_MAX_BYTES)
        return FAIL(cipher->provider, PROV_R_XTS_DATA_UNIT_IS_TOO_LARGE,
                    "a data unit has at most 2^24 bytes");
    *written = bytes;
    chained_crypt(&descriptor, &xts->chained, in, out, bytes);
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
            FAIL(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED,
                 "AES-XTS needs a key, an IV, both buffers, and 16 to 2^24 bytes"));
}

static int evp_final(void *context ossl_unused, uint8_t *out ossl_unused, size_t *written,
                     size_t room ossl_unused)
{
    *written = 0;
    return true;
}

static bool get_updated_iv(struct cipher *cipher, OSSL_PARAM *param)
{
    struct xts_cipher *xts = (struct xts_cipher *)cipher;

    if (param->data_type == OSSL_PARAM_OCTET_PTR) {
        xts->iv_is_lent = true;
        chain_leave_block(&xts->chained.chain); /* drops a tweak that was encrypted early */
    }
    return chained_get_updated_iv(cipher, param);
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
#define GETTABLE(PARAM) CHAINED_GETTABLE(PARAM, get_updated_iv, NULL)
#define SETTABLE(PARAM) PARAM(OSSL_CIPHER_PARAM_KEYLEN, SIZE, set_key_length(cipher, param))

DEFINE_CIPHERS(xts_ciphers, "xts");
