#include "providers.h"

#include "libcrypto.h"
#include "salsa20.h"
#include "t_table.h"

#include <openssl/core_names.h>
#include <stdlib.h>
#include <string.h>

#define ENTRY(id, function)                                                                        \
    {                                                                                              \
        (id), (void (*)(void))(function)                                                           \
    }

enum { IV_BYTES = 16 };

struct context;

struct baseline {
    size_t key_bytes, block_bytes;
    unsigned mode;
    void (*set_key)(struct context *context, const uint8_t *key);
    void (*encrypt)(struct context *context, const uint8_t *in, uint8_t *out, size_t bytes);
    size_t blocks_at_once;
};

struct context {
    const struct baseline *baseline;
    uint8_t iv[IV_BYTES];
    union {
        struct t_table_key aes;
        struct salsa20 salsa20;
    };
};

/* ---- What OpenSSL calls ---- */

static void *new_context(const struct baseline *baseline)
{
    struct context *context = aligned_alloc(_Alignof(struct context), sizeof *context);

    if (context != NULL)
        *context = (struct context){.baseline = baseline};
    return context;
}

static int init(void *opaque, const uint8_t *key, size_t key_bytes, const uint8_t *iv,
                size_t iv_bytes, const OSSL_PARAM params[])
{
    struct context *context = opaque;

    (void)params;
    if ((key != NULL && key_bytes != context->baseline->key_bytes) ||
        (iv != NULL && iv_bytes != IV_BYTES))
        return 0;
    if (key != NULL)
        context->baseline->set_key(context, key);
    if (iv != NULL)
        memcpy(context->iv, iv, IV_BYTES);
    return 1;
}

static int update(void *opaque, uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                  size_t bytes)
{
    struct context *context = opaque;

    if (room < bytes)
        return 0;
    context->baseline->encrypt(context, in, out, bytes);
    *written = bytes;
    return 1;
}

static int final(void *context, uint8_t *out, size_t *written, size_t room)
{
    (void)context;
    (void)out;
    (void)room;
    *written = 0;
    return 1;
}

static int answer(OSSL_PARAM params[], const char *name, size_t value)
{
    OSSL_PARAM *param = libcrypto.OSSL_PARAM_locate(params, name);

    return param == NULL || libcrypto.OSSL_PARAM_set_size_t(param, value);
}

static int describe(const struct baseline *baseline, OSSL_PARAM params[])
{
    return answer(params, OSSL_CIPHER_PARAM_KEYLEN, baseline->key_bytes) &&
           answer(params, OSSL_CIPHER_PARAM_IVLEN, IV_BYTES) &&
           answer(params, OSSL_CIPHER_PARAM_BLOCK_SIZE, baseline->block_bytes) &&
           answer(params, OSSL_CIPHER_PARAM_MODE, baseline->mode);
}

static int describe_context(void *context, OSSL_PARAM params[])
{
    return describe(((struct context *)context)->baseline, params);
}

/* The benchmark only turns padding off, and there is none. */
static int accept_params(void *context, const OSSL_PARAM params[])
{
    (void)context;
    (void)params;
    return 1;
}

/* Two of OpenSSL's calls do not say which cipher they mean, so each cipher needs its own. */
#define DEFINE_CIPHER(name, ...)                                                                   \
    static const struct baseline name##_baseline = {__VA_ARGS__};                                  \
    static void *name##_new(void *provider)                                                        \
    {                                                                                              \
        (void)provider;                                                                            \
        return new_context(&name##_baseline);                                                      \
    }                                                                                              \
    static int name##_describe(OSSL_PARAM params[])                                                \
    {                                                                                              \
        return describe(&name##_baseline, params);                                                 \
    }                                                                                              \
    static const OSSL_DISPATCH name[] = {                                                          \
        ENTRY(OSSL_FUNC_CIPHER_NEWCTX, name##_new),                                                \
        ENTRY(OSSL_FUNC_CIPHER_FREECTX, free),                                                     \
        ENTRY(OSSL_FUNC_CIPHER_ENCRYPT_INIT, init),                                                \
        ENTRY(OSSL_FUNC_CIPHER_UPDATE, update),                                                    \
        ENTRY(OSSL_FUNC_CIPHER_FINAL, final),                                                      \
        ENTRY(OSSL_FUNC_CIPHER_GET_PARAMS, name##_describe),                                       \
        ENTRY(OSSL_FUNC_CIPHER_GET_CTX_PARAMS, describe_context),                                  \
        ENTRY(OSSL_FUNC_CIPHER_SET_CTX_PARAMS, accept_params),                                     \
        {0, NULL},                                                                                 \
    }

static const OSSL_ALGORITHM *query(void *ciphers, int operation, int *no_cache)
{
    *no_cache = 0;
    return operation == OSSL_OP_CIPHER ? ciphers : NULL;
}

/* A provider's context is its list of ciphers. */
static int offer(const OSSL_ALGORITHM *ciphers, const OSSL_DISPATCH **out, void **provider)
{
    static const OSSL_DISPATCH functions[] = {ENTRY(OSSL_FUNC_PROVIDER_QUERY_OPERATION, query),
                                              {0, NULL}};

    *out = functions;
    *provider = (void *)ciphers;
    return 1;
}

/* ---- T-tables ---- */

static void aes_key(struct context *context, const uint8_t *key)
{
    t_table_expand(&context->aes, key, context->baseline->key_bytes);
}

static void aes_ctr(struct context *context, const uint8_t *in, uint8_t *out, size_t bytes)
{
    t_table_ctr(&context->aes, context->iv, in, out, bytes);
}

static void aes_cbc(struct context *context, const uint8_t *in, uint8_t *out, size_t bytes)
{
    t_table_cbc_encrypt(&context->aes, context->iv, in, out, bytes);
}

DEFINE_CIPHER(ctr_128, 16, 1, EVP_CIPH_CTR_MODE, aes_key, aes_ctr, 1);
DEFINE_CIPHER(cbc_128, 16, 16, EVP_CIPH_CBC_MODE, aes_key, aes_cbc, 1);
DEFINE_CIPHER(cbc_192, 24, 16, EVP_CIPH_CBC_MODE, aes_key, aes_cbc, 1);
DEFINE_CIPHER(cbc_256, 32, 16, EVP_CIPH_CBC_MODE, aes_key, aes_cbc, 1);

int t_table_provider(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                     const OSSL_DISPATCH **out, void **provider)
{
    static const OSSL_ALGORITHM ciphers[] = {
        {"AES-128-CTR", "provider=baseline", ctr_128, NULL},
        {"AES-128-CBC", "provider=baseline", cbc_128, NULL},
        {"AES-192-CBC", "provider=baseline", cbc_192, NULL},
        {"AES-256-CBC", "provider=baseline", cbc_256, NULL},
        {NULL, NULL, NULL, NULL},
    };

    (void)handle;
    (void)in;
    return offer(ciphers, out, provider);
}

/* ---- Salsa20 ---- */

#ifdef HAS_SALSA20
static void salsa_key(struct context *context, const uint8_t *key)
{
    salsa20_set_key(&context->salsa20, key);
}

static void salsa_encrypt(struct context *context, const uint8_t *in, uint8_t *out, size_t bytes)
{
    salsa20_set_position(&context->salsa20, context->iv);
    salsa20_encrypt(&context->salsa20, context->baseline->blocks_at_once, in, out, bytes);
}

DEFINE_CIPHER(salsa_1, 32, 1, EVP_CIPH_STREAM_CIPHER, salsa_key, salsa_encrypt, 1);
DEFINE_CIPHER(salsa_2, 32, 1, EVP_CIPH_STREAM_CIPHER, salsa_key, salsa_encrypt, 2);
DEFINE_CIPHER(salsa_3, 32, 1, EVP_CIPH_STREAM_CIPHER, salsa_key, salsa_encrypt, 3);
#endif

int salsa20_provider(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                     const OSSL_DISPATCH **out, void **provider)
{
    static const OSSL_ALGORITHM ciphers[] = {
#ifdef HAS_SALSA20
        {"SALSA20-X1", "provider=baseline", salsa_1, NULL},
        {"SALSA20-X2", "provider=baseline", salsa_2, NULL},
        {"SALSA20-X3", "provider=baseline", salsa_3, NULL},
#endif
        {NULL, NULL, NULL, NULL},
    };

    (void)handle;
    (void)in;
    return offer(ciphers, out, provider);
}
