#include "ctr_cipher.h"

#include "host/params.h"
#include "modes/ctr.h"

#include <limits.h>

struct ctr_cipher {
    struct cipher base;
    struct ctr stream;
    block iv;
    bool padding_is_off; /* reported back, with no other effect */
    bool is_tls;
    size_t tls_mac_bytes;
    const uint8_t *tls_mac; /* in the caller's last output */
};

void *ctr_cipher_new(const struct provider *provider, size_t key_bytes)
{
    return cipher_new(provider, sizeof(struct ctr_cipher), KEYS_FOR_CTR, key_bytes);
}

ALWAYS_INLINE int init(struct ctr_cipher *ctr, enum direction direction, const uint8_t *key,
                       size_t key_bytes, const uint8_t *iv, size_t iv_bytes,
                       const OSSL_PARAM params[])
{
    ctr->base.direction = direction;
    ctr_drop_keystream(&ctr->stream);
    if (iv != NULL && iv_bytes != BLOCK_BYTES)
        return FAIL(ctr->base.provider, PROV_R_INVALID_IV_LENGTH, "the IV has %zu bytes, not 16",
                    iv_bytes);
    if (key != NULL && !cipher_set_key(&ctr->base, key, key_bytes))
        return false;
    if (iv != NULL) {
        ctr_start(&ctr->stream, iv);
        ctr->iv = ctr->stream.counter.chain;
    }
    return params == NULL || ctr_cipher_set_params(ctr, params);
}

int ctr_cipher_encrypt_init(void *context, const unsigned char *key, size_t key_bytes,
                            const unsigned char *iv, size_t iv_bytes, const OSSL_PARAM params[])
{
    return init(context, ENCRYPT, key, key_bytes, iv, iv_bytes, params);
}

int ctr_cipher_decrypt_init(void *context, const unsigned char *key, size_t key_bytes,
                            const unsigned char *iv, size_t iv_bytes, const OSSL_PARAM params[])
{
    return init(context, DECRYPT, key, key_bytes, iv, iv_bytes, params);
}

ALWAYS_INLINE bool check_call(const struct ctr_cipher *ctr, const uint8_t *out, size_t room,
                              const uint8_t *in, size_t bytes)
{
    if (!ctr->base.has_key)
        return FAIL(ctr->base.provider, PROV_R_NO_KEY_SET, "AES-CTR has no key");
    if (!cipher_check_room(&ctr->base, room, bytes))
        return false;
    return bytes == 0 || (in != NULL && out != NULL && !is_negative_length(bytes)) ||
           FAIL(ctr->base.provider, PROV_R_CIPHER_OPERATION_FAILED,
                "a buffer is missing, or the length is negative");
}

int ctr_cipher_update(void *context, unsigned char *out, size_t *written, size_t room,
                      const unsigned char *in, size_t bytes)
{
    struct ctr_cipher *ctr = context;
    size_t payload = bytes;

    if (!check_call(ctr, out, room, in, bytes))
        return false;
    if (ctr->is_tls && ctr->base.direction == DECRYPT && ctr->tls_mac_bytes != 0 && bytes != 0) {
        if (bytes < ctr->tls_mac_bytes)
            return FAIL(ctr->base.provider, PROV_R_CIPHER_OPERATION_FAILED,
                        "the record is shorter than its MAC");
        payload -= ctr->tls_mac_bytes;
        ctr->tls_mac = out + payload;
    }
    *written = payload;
    ctr_crypt(&ctr->stream, &ctr->base.keys, in, out, bytes);
    return true;
}

int ctr_cipher_cipher(void *context, unsigned char *out, size_t *written, size_t room,
                      const unsigned char *in, size_t bytes)
{
    struct ctr_cipher *ctr = context;

    if (!check_call(ctr, out, room, in, bytes))
        return false;
    *written = bytes;
    ctr_crypt(&ctr->stream, &ctr->base.keys, in, out, bytes);
    return true;
}

int ctr_cipher_final(void *context, unsigned char *out, size_t *written, size_t room)
{
    return ctr_cipher_cipher(context, out, written, room, NULL, 0);
}

static bool get_param(void *context, enum param_id id, OSSL_PARAM *param)
{
    const struct ctr_cipher *ctr = context;
    const struct provider *provider = ctr->base.provider;

    switch (id) {
    case PARAM_IVLEN:
        return param_write_number(provider, param, BLOCK_BYTES);
    case PARAM_KEYLEN:
        return param_write_number(provider, param, ctr->base.key_bytes);
    case PARAM_PADDING:
        return param_write_number(provider, param, !ctr->padding_is_off);
    case PARAM_NUM:
        return param_write_number(provider, param, ctr->stream.used);
    case PARAM_IV:
        return param_write_octets(provider, param, ctr->iv.bytes, BLOCK_BYTES);
    case PARAM_UPDATED_IV:
        return param_write_octets(provider, param, ctr->stream.counter.chain.bytes, BLOCK_BYTES);
    case PARAM_TLS_MAC:
        /* Never a copy: the caller's buffer may be gone. */
        if (param->data_type != OSSL_PARAM_OCTET_PTR)
            return FAIL(provider, PROV_R_FAILED_TO_SET_PARAMETER, "tls-mac is an octet pointer");
        return param_write_octets(provider, param, ctr->tls_mac, ctr->tls_mac_bytes);
    default:
        return true;
    }
}

static bool set_param(void *context, enum param_id id, OSSL_PARAM *param)
{
    struct ctr_cipher *ctr = context;
    const struct provider *provider = ctr->base.provider;
    uint64_t value;

    switch (id) {
    case PARAM_PADDING:
        if (!param_read_number(provider, param, UINT_MAX, &value))
            return false;
        ctr->padding_is_off = value == 0;
        return true;
    case PARAM_USE_BITS:
        return param_read_number(provider, param, UINT_MAX, &value);
    case PARAM_TLS_VERSION:
        if (!param_read_number(provider, param, UINT_MAX, &value))
            return false;
        ctr->is_tls = value != 0;
        return true;
    case PARAM_TLS_MAC_SIZE:
        if (!param_read_number(provider, param, SIZE_MAX, &value))
            return false;
        ctr->tls_mac_bytes = (size_t)value;
        return true;
    case PARAM_NUM:
        if (!param_read_number(provider, param, 0, &value))
            return false;
        ctr_drop_keystream(&ctr->stream);
        return true;
    default:
        return true;
    }
}

int ctr_cipher_get_params(void *context, OSSL_PARAM params[])
{
    const struct ctr_cipher *ctr = context;

    if (IS_ONLY_PARAM(params, "ivlen"))
        return param_write_number(ctr->base.provider, params, BLOCK_BYTES);
    return params_visit(context, params, get_param);
}

int ctr_cipher_set_params(void *context, const OSSL_PARAM params[])
{
    return params_visit(context, params, set_param);
}

const OSSL_PARAM *ctr_cipher_gettable_params(void *context ossl_unused, void *provider ossl_unused)
{
    static const OSSL_PARAM gettable[] = {
        OSSL_PARAM_size_t("keylen", NULL),        OSSL_PARAM_size_t("ivlen", NULL),
        OSSL_PARAM_uint("padding", NULL),         OSSL_PARAM_uint("num", NULL),
        OSSL_PARAM_octet_string("iv", NULL, 0),   OSSL_PARAM_octet_string("updated-iv", NULL, 0),
        OSSL_PARAM_octet_ptr("tls-mac", NULL, 0), OSSL_PARAM_END,
    };

    return gettable;
}

const OSSL_PARAM *ctr_cipher_settable_params(void *context ossl_unused, void *provider ossl_unused)
{
    static const OSSL_PARAM settable[] = {
        OSSL_PARAM_uint("padding", NULL),        OSSL_PARAM_uint("num", NULL),
        OSSL_PARAM_uint("use-bits", NULL),       OSSL_PARAM_uint("tls-version", NULL),
        OSSL_PARAM_size_t("tls-mac-size", NULL), OSSL_PARAM_END,
    };

    return settable;
}
