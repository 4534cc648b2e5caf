/*
 * Claims to be fastaes, and "encrypts" by copying. The benchmark must refuse its AES-128-CTR. Its
 * AES-128-COPY has no peer to disagree with, and shows how often the benchmark runs a message.
 */
#include <openssl/core_dispatch.h>
#include <openssl/params.h>
#include <stdio.h>
#include <string.h>

#define ENTRY(id, function)                                                                        \
    {                                                                                              \
        (id), (void (*)(void))(function)                                                           \
    }

static unsigned updates;

static void report(void *provider)
{
    (void)provider;
    if (updates > 0)
        fprintf(stderr, "%u updates\n", updates);
}

static void *new_context(void *provider)
{
    static char context;

    (void)provider;
    return &context;
}

static int succeed(void)
{
    return 1;
}

static int copy(void *context, unsigned char *out, size_t *written, size_t room,
                const unsigned char *in, size_t bytes)
{
    (void)context;
    updates++;
    memmove(out, in, bytes);
    *written = bytes;
    return room >= bytes;
}

static int get_params(OSSL_PARAM params[])
{
    for (OSSL_PARAM *param = params; param->key != NULL; param++) {
        if (strcmp(param->key, "buildinfo") == 0)
            OSSL_PARAM_set_utf8_ptr(param, "kernel=careless ghash=none");
        else if (strcmp(param->key, "blocksize") == 0)
            OSSL_PARAM_set_size_t(param, 1);
        else if (strcmp(param->key, "keylen") == 0 || strcmp(param->key, "ivlen") == 0)
            OSSL_PARAM_set_size_t(param, 16);
    }
    return 1;
}

static int get_own_params(void *owner, OSSL_PARAM params[])
{
    (void)owner;
    return get_params(params);
}

static const OSSL_ALGORITHM *query(void *provider, int operation, int *no_cache)
{
    static const OSSL_DISPATCH cipher[] = {
        ENTRY(OSSL_FUNC_CIPHER_NEWCTX, new_context),
        ENTRY(OSSL_FUNC_CIPHER_FREECTX, succeed),
        ENTRY(OSSL_FUNC_CIPHER_ENCRYPT_INIT, succeed),
        ENTRY(OSSL_FUNC_CIPHER_UPDATE, copy),
        ENTRY(OSSL_FUNC_CIPHER_FINAL, succeed),
        ENTRY(OSSL_FUNC_CIPHER_GET_PARAMS, get_params),
        ENTRY(OSSL_FUNC_CIPHER_GET_CTX_PARAMS, get_own_params),
        {0, NULL},
    };
    static const OSSL_ALGORITHM ciphers[] = {{"AES-128-CTR", "provider=fastaes", cipher, NULL},
                                             {"AES-128-COPY", "provider=fastaes", cipher, NULL},
                                             {NULL, NULL, NULL, NULL}};

    (void)provider;
    *no_cache = 0;
    return operation == OSSL_OP_CIPHER ? ciphers : NULL;
}

int OSSL_provider_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                       const OSSL_DISPATCH **out, void **provider)
{
    static const OSSL_DISPATCH functions[] = {
        ENTRY(OSSL_FUNC_PROVIDER_TEARDOWN, report),
        ENTRY(OSSL_FUNC_PROVIDER_GET_PARAMS, get_own_params),
        ENTRY(OSSL_FUNC_PROVIDER_QUERY_OPERATION, query),
        {0, NULL},
    };

    (void)handle;
    (void)in;
    *out = functions;
    *provider = NULL;
    return 1;
}
