/* A provider that stands for a hardware module. Its SHA-256 and AES-192-GCM can be fetched. */
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <string.h>

enum { DIGEST_BYTES = 32, BLOCK_BYTES = 64 };

typedef void any_function(void);

static void *new_context(void *provider ossl_unused)
{
    static char context;

    return &context;
}

static int succeed(void)
{
    return 1;
}

static int finish(void *context ossl_unused, unsigned char *out, size_t *written,
                  size_t room ossl_unused)
{
    memset(out, 0xac, DIGEST_BYTES);
    *written = DIGEST_BYTES;
    return 1;
}

static int get_sizes(OSSL_PARAM params[])
{
    return OSSL_PARAM_set_size_t(OSSL_PARAM_locate(params, OSSL_DIGEST_PARAM_SIZE), DIGEST_BYTES) &&
           OSSL_PARAM_set_size_t(OSSL_PARAM_locate(params, OSSL_DIGEST_PARAM_BLOCK_SIZE),
                                 BLOCK_BYTES);
}

static const OSSL_ALGORITHM *query(void *provider ossl_unused, int operation, int *no_cache)
{
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_DIGEST_NEWCTX, (any_function *)new_context},
        {OSSL_FUNC_DIGEST_INIT, (any_function *)succeed},
        {OSSL_FUNC_DIGEST_UPDATE, (any_function *)succeed},
        {OSSL_FUNC_DIGEST_FINAL, (any_function *)finish},
        {OSSL_FUNC_DIGEST_FREECTX, (any_function *)succeed},
        {OSSL_FUNC_DIGEST_GET_PARAMS, (any_function *)get_sizes},
        {0, NULL},
    };
    static const OSSL_ALGORITHM digests[] = {
        {"SHA2-256:SHA-256:SHA256", "provider=accelerator", functions, NULL},
        {NULL, NULL, NULL, NULL},
    };
    static const OSSL_DISPATCH cipher_functions[] = {
        {OSSL_FUNC_CIPHER_NEWCTX, (any_function *)new_context},
        {OSSL_FUNC_CIPHER_CIPHER, (any_function *)succeed},
        {OSSL_FUNC_CIPHER_FREECTX, (any_function *)succeed},
        {OSSL_FUNC_CIPHER_GET_PARAMS, (any_function *)succeed},
        {0, NULL},
    };
    static const OSSL_ALGORITHM ciphers[] = {
        {"AES-192-GCM", "provider=accelerator", cipher_functions, NULL},
        {NULL, NULL, NULL, NULL},
    };

    *no_cache = 0;
    if (operation == OSSL_OP_CIPHER)
        return ciphers;
    return operation == OSSL_OP_DIGEST ? digests : NULL;
}

int OSSL_provider_init(const OSSL_CORE_HANDLE *handle ossl_unused,
                       const OSSL_DISPATCH *in ossl_unused, const OSSL_DISPATCH **out,
                       void **provctx)
{
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_PROVIDER_QUERY_OPERATION, (any_function *)query},
        {0, NULL},
    };

    *out = functions;
    *provctx = NULL;
    return 1;
}
