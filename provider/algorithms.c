#include "algorithms.h"

#include "ctr_cipher.h"
#include "gcm_cipher.h"
#include "host/params.h"
#include "secret_key.h"

#include <openssl/evp.h>
#include <string.h>

struct mode_facts {
    unsigned int evp_mode;
    size_t iv_bytes;
    bool is_aead;
};

static const struct mode_facts ctr_facts = {EVP_CIPH_CTR_MODE, BLOCK_BYTES, false};
static const struct mode_facts gcm_facts = {EVP_CIPH_GCM_MODE, GCM_STANDARD_IV_BYTES, true};

static const OSSL_PARAM gettable_facts[] = {
    OSSL_PARAM_uint("mode", NULL),
    OSSL_PARAM_size_t("keylen", NULL),
    OSSL_PARAM_size_t("ivlen", NULL),
    OSSL_PARAM_size_t("blocksize", NULL),
    OSSL_PARAM_int("aead", NULL),
    OSSL_PARAM_int("custom-iv", NULL),
    OSSL_PARAM_int("cts", NULL),
    OSSL_PARAM_int("tls-multi", NULL),
    OSSL_PARAM_int("has-randkey", NULL),
    OSSL_PARAM_int("encrypt-then-mac", NULL),
    OSSL_PARAM_END,
};

static const OSSL_PARAM *list_facts(void *provider ossl_unused)
{
    return gettable_facts;
}

/* OpenSSL passes no provider to this call, so a failure cannot queue an error. */
static int get_facts(OSSL_PARAM params[], const struct mode_facts *mode, size_t key_bytes)
{
    /* In the order of gettable_facts. Those left out are 0. */
    const uint64_t values[sizeof gettable_facts / sizeof gettable_facts[0]] = {
        mode->evp_mode, key_bytes, mode->iv_bytes, 1, mode->is_aead, mode->is_aead};

    for (OSSL_PARAM *param = params; param != NULL && param->key != NULL; param++)
        for (size_t i = 0; gettable_facts[i].key != NULL; i++)
            if (strcmp(param->key, gettable_facts[i].key) == 0 &&
                !param_write_number(NULL, param, values[i]))
                return false;
    return true;
}

#define DEFINE_CIPHER(mode, bits)                                                                  \
    static void *mode##bits##_new(void *provider)                                                  \
    {                                                                                              \
        return mode##_cipher_new(provider, (bits) / 8);                                            \
    }                                                                                              \
    static int mode##bits##_get_facts(OSSL_PARAM params[])                                         \
    {                                                                                              \
        return get_facts(params, &mode##_facts, (bits) / 8);                                       \
    }                                                                                              \
    static const OSSL_DISPATCH mode##bits##_functions[] = {                                        \
        DISPATCH(OSSL_FUNC_CIPHER_NEWCTX, mode##bits##_new),                                       \
        DISPATCH(OSSL_FUNC_CIPHER_ENCRYPT_INIT, mode##_cipher_encrypt_init),                       \
        DISPATCH(OSSL_FUNC_CIPHER_DECRYPT_INIT, mode##_cipher_decrypt_init),                       \
        DISPATCH(OSSL_FUNC_CIPHER_ENCRYPT_SKEY_INIT, mode##_secret_key_encrypt_init),              \
        DISPATCH(OSSL_FUNC_CIPHER_DECRYPT_SKEY_INIT, mode##_secret_key_decrypt_init),              \
        DISPATCH(OSSL_FUNC_CIPHER_UPDATE, mode##_cipher_update),                                   \
        DISPATCH(OSSL_FUNC_CIPHER_FINAL, mode##_cipher_final),                                     \
        DISPATCH(OSSL_FUNC_CIPHER_CIPHER, mode##_cipher_cipher),                                   \
        DISPATCH(OSSL_FUNC_CIPHER_FREECTX, cipher_free),                                           \
        DISPATCH(OSSL_FUNC_CIPHER_DUPCTX, cipher_duplicate),                                       \
        DISPATCH(OSSL_FUNC_CIPHER_GET_PARAMS, mode##bits##_get_facts),                             \
        DISPATCH(OSSL_FUNC_CIPHER_GET_CTX_PARAMS, mode##_cipher_get_params),                       \
        DISPATCH(OSSL_FUNC_CIPHER_SET_CTX_PARAMS, mode##_cipher_set_params),                       \
        DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_PARAMS, list_facts),                                    \
        DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS, mode##_cipher_gettable_params),             \
        DISPATCH(OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS, mode##_cipher_settable_params),             \
        {0, NULL},                                                                                 \
    }

DEFINE_CIPHER(gcm, 128);
DEFINE_CIPHER(gcm, 192);
DEFINE_CIPHER(gcm, 256);
DEFINE_CIPHER(ctr, 128);
DEFINE_CIPHER(ctr, 192);
DEFINE_CIPHER(ctr, 256);

const OSSL_ALGORITHM cipher_algorithms[] = {
    {"AES-128-GCM:id-aes128-GCM:2.16.840.1.101.3.4.1.6", FASTAES_PROPERTIES, gcm128_functions,
     NULL},
    {"AES-192-GCM:id-aes192-GCM:2.16.840.1.101.3.4.1.26", FASTAES_PROPERTIES, gcm192_functions,
     NULL},
    {"AES-256-GCM:id-aes256-GCM:2.16.840.1.101.3.4.1.46", FASTAES_PROPERTIES, gcm256_functions,
     NULL},
    {"AES-128-CTR", FASTAES_PROPERTIES, ctr128_functions, NULL},
    {"AES-192-CTR", FASTAES_PROPERTIES, ctr192_functions, NULL},
    {"AES-256-CTR", FASTAES_PROPERTIES, ctr256_functions, NULL},
    {NULL, NULL, NULL, NULL},
};
