/*
 * Loads a module as OpenSSL would, and checks each cipher against the reference. It stands in for
 * libcrypto under a C library for which none is installed.
 * usage: bare_host MODULE
 */
#include "reference.h"
#include "tap.h"

#include <dlfcn.h>
#include <openssl/core_dispatch.h>
#include <openssl/params.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 2001, GCM_IV_BYTES = 12 };

#define FUNCTION(table, name, id) ((OSSL_FUNC_##name##_fn *)find(table, OSSL_FUNC_##id))

typedef void any_function(void);

static const uint8_t key[32] = "thirty-two bytes of key material";
static const uint8_t plaintext[TEXT_BYTES] = "The rest of this message is zeros.";

static any_function *find(const OSSL_DISPATCH *table, int id)
{
    for (; table->function_id != 0; table++)
        if (table->function_id == id)
            return table->function;
    tap_bail_out("the module lacks function %d", id);
}

static int get_no_settings(const OSSL_CORE_HANDLE *handle ossl_unused,
                           OSSL_PARAM params[] ossl_unused)
{
    return 1;
}

static void raise_error(void)
{
    tap_bail_out("the module raised an error");
}

static void *allocate(size_t bytes, const char *file ossl_unused, int line ossl_unused)
{
    return malloc(bytes);
}

static void release(void *memory, const char *file ossl_unused, int line ossl_unused)
{
    free(memory);
}

/* With no IV given, GCM asks Linux for a random one, and CTR starts at zero. */
static void check_cipher(void *provider, const OSSL_ALGORITHM *algorithm)
{
    const char *name = algorithm->algorithm_names;
    const OSSL_DISPATCH *cipher = algorithm->implementation;
    size_t key_bytes = strtoul(name + strlen("AES-"), NULL, 10) / 8;
    uint8_t ours[TEXT_BYTES];
    block iv = {0};
    block tag = {0};
    size_t written;
    OSSL_PARAM request[] = {OSSL_PARAM_octet_string("iv", iv.bytes, sizeof iv),
                            OSSL_PARAM_octet_string("tag", tag.bytes, sizeof tag), OSSL_PARAM_END};
    void *context = FUNCTION(cipher, cipher_newctx, CIPHER_NEWCTX)(provider);
    bool succeeded =
        FUNCTION(cipher, cipher_encrypt_init, CIPHER_ENCRYPT_INIT)(context, key, key_bytes, NULL, 0,
                                                                   NULL) &&
        FUNCTION(cipher, cipher_update, CIPHER_UPDATE)(context, ours, &written, TEXT_BYTES,
                                                       plaintext, TEXT_BYTES) &&
        FUNCTION(cipher, cipher_final, CIPHER_FINAL)(context, NULL, &written, 0) &&
        FUNCTION(cipher, cipher_get_ctx_params, CIPHER_GET_CTX_PARAMS)(context, request);

    FUNCTION(cipher, cipher_freectx, CIPHER_FREECTX)(context);

    struct reference_key reference;
    struct reference_message message = {
        .iv = iv.bytes, .iv_bytes = GCM_IV_BYTES, .plaintext = plaintext, .text_bytes = TEXT_BYTES};
    uint8_t expected[TEXT_BYTES];
    block expected_tag = {0};

    reference_expand_key(&reference, key, key_bytes);
    if (strstr(name, "GCM") != NULL)
        expected_tag = reference_gcm_seal(&reference, &message, expected);
    else
        reference_ctr(&reference, &iv, BLOCK_BYTES, plaintext, expected, TEXT_BYTES);
    tap_ok(succeeded && memcmp(ours, expected, TEXT_BYTES) == 0 &&
               memcmp(tag.bytes, expected_tag.bytes, BLOCK_BYTES) == 0,
           "%s", name);
}

int main(int count, char **arguments)
{
    static const OSSL_DISPATCH upcalls[] = {
        {OSSL_FUNC_CORE_GET_PARAMS, (any_function *)get_no_settings},
        {OSSL_FUNC_CORE_NEW_ERROR, raise_error},
        {OSSL_FUNC_CORE_SET_ERROR_DEBUG, raise_error},
        {OSSL_FUNC_CORE_VSET_ERROR, raise_error},
        {OSSL_FUNC_CRYPTO_MALLOC, (any_function *)allocate},
        {OSSL_FUNC_CRYPTO_FREE, (any_function *)release},
        {0, NULL},
    };

    if (count != 2)
        tap_bail_out("usage: bare_host MODULE");

    void *module = dlopen(arguments[1], RTLD_NOW);

    if (module == NULL)
        tap_bail_out("%s", dlerror());

    OSSL_provider_init_fn *init = (OSSL_provider_init_fn *)dlsym(module, "OSSL_provider_init");
    const OSSL_DISPATCH *functions;
    void *provider;
    int no_cache;

    if (init == NULL || !init(NULL, upcalls, &functions, &provider))
        tap_bail_out("the module does not start");

    const OSSL_ALGORITHM *cipher =
        FUNCTION(functions, provider_query_operation,
                 PROVIDER_QUERY_OPERATION)(provider, OSSL_OP_CIPHER, &no_cache);

    for (; cipher != NULL && cipher->algorithm_names != NULL; cipher++)
        check_cipher(provider, cipher);
    FUNCTION(functions, provider_teardown, PROVIDER_TEARDOWN)(provider);
    return tap_done();
}
