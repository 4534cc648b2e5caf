#include "direct.h"

#include "tap.h"

#include <openssl/provider.h>
#include <string.h>

size_t written, returned, spare_room;

static const OSSL_DISPATCH *functions;
static void *provider_context, *context;

#define FUNCTION(ID, name) OSSL_FUNC_cipher_##name(direct_function(OSSL_FUNC_CIPHER_##ID))

const OSSL_ALGORITHM *direct_select(const struct library *library, const char *mode,
                                    size_t key_bytes)
{
    char name[32];
    size_t length = (size_t)snprintf(name, sizeof name, "AES-%zu-%s", 8 * key_bytes, mode);
    int no_cache;
    const OSSL_ALGORITHM *algorithm =
        OSSL_PROVIDER_query_operation(library->provider, OSSL_OP_CIPHER, &no_cache);

    for (; algorithm != NULL && algorithm->algorithm_names != NULL; algorithm++)
        if (strcspn(algorithm->algorithm_names, ":") == length &&
            strncmp(algorithm->algorithm_names, name, length) == 0) {
            functions = algorithm->implementation;
            provider_context = OSSL_PROVIDER_get0_provider_ctx(library->provider);
            return algorithm;
        }
    tap_bail_out("%s does not offer %s", library->label, name);
}

const OSSL_DISPATCH *direct_function(int id)
{
    for (const OSSL_DISPATCH *function = functions; function->function_id != 0; function++)
        if (function->function_id == id && function->function != NULL)
            return function;
    return NULL;
}

void *current_context(void)
{
    return context;
}

void free_context(void)
{
    if (context != NULL)
        FUNCTION(FREECTX, freectx)(context);
    context = NULL;
}

void new_context(void)
{
    free_context();
    context = FUNCTION(NEWCTX, newctx)(provider_context);
    if (context == NULL)
        tap_bail_out("cannot make a context");
}

bool continue_in_copy(void)
{
    void *copy = FUNCTION(DUPCTX, dupctx)(context);

    if (copy == NULL)
        return false;
    free_context();
    context = copy;
    return true;
}

bool init_with(enum way way, const uint8_t *key, size_t key_bytes, const uint8_t *iv,
               size_t iv_bytes, const OSSL_PARAM params[])
{
    if (way == ENCRYPTING)
        return FUNCTION(ENCRYPT_INIT, encrypt_init)(context, key, key_bytes, iv, iv_bytes, params);
    return FUNCTION(DECRYPT_INIT, decrypt_init)(context, key, key_bytes, iv, iv_bytes, params);
}

bool crypt_with(int id, uint8_t *out, size_t room, const uint8_t *in, size_t bytes)
{
    written = SIZE_MAX;
    return OSSL_FUNC_cipher_update(direct_function(id))(context, out, &written, room, in, bytes);
}

bool update(uint8_t *out, const uint8_t *in, size_t bytes)
{
    return crypt_with(OSSL_FUNC_CIPHER_UPDATE, out, bytes + spare_room, in, bytes);
}

bool cipher(uint8_t *out, const uint8_t *in, size_t bytes)
{
    return crypt_with(OSSL_FUNC_CIPHER_CIPHER, out, bytes + spare_room, in, bytes);
}

bool final_into(uint8_t *out)
{
    written = SIZE_MAX;
    return FUNCTION(FINAL, final)(context, out, &written, spare_room);
}

bool final(void)
{
    return final_into(NULL);
}

bool set_list(const OSSL_PARAM params[])
{
    return FUNCTION(SET_CTX_PARAMS, set_ctx_params)(context, params);
}

bool get_list(OSSL_PARAM params[])
{
    return FUNCTION(GET_CTX_PARAMS, get_ctx_params)(context, params);
}

bool set_typed(const char *key, unsigned int type, const void *data, size_t size)
{
    return set_list((OSSL_PARAM[]){OSSL_PARAM_DEFN(key, type, (void *)data, size), OSSL_PARAM_END});
}

bool get_typed(const char *key, unsigned int type, void *data, size_t size)
{
    OSSL_PARAM list[] = {OSSL_PARAM_DEFN(key, type, data, size), OSSL_PARAM_END};
    bool succeeded = get_list(list);

    returned = list[0].return_size;
    return succeeded;
}

bool set_octets(const char *key, const uint8_t *octets, size_t size)
{
    return set_typed(key, OSSL_PARAM_OCTET_STRING, octets, size);
}

bool get_octets(const char *key, uint8_t *octets, size_t size)
{
    return get_typed(key, OSSL_PARAM_OCTET_STRING, octets, size);
}

bool set_number(const char *key, int64_t number)
{
    return set_typed(key, OSSL_PARAM_INTEGER, &number, sizeof number);
}

int64_t number(const char *key)
{
    int64_t value = NO_NUMBER;

    return get_typed(key, OSSL_PARAM_INTEGER, &value, sizeof value) ? value : NO_NUMBER;
}
