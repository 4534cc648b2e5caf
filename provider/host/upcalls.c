#include "provider.h"

#include <openssl/err.h>
#include <openssl/params.h>

/* The offered function with this id, or NULL, as the type that OpenSSL declares for that name. */
#define FIND(name, id) ((OSSL_FUNC_##name##_fn *)find(offered, OSSL_FUNC_##id)->function)

static const OSSL_DISPATCH *find(const OSSL_DISPATCH *entry, int id)
{
    while (entry->function_id != 0 && entry->function_id != id)
        entry++;
    return entry;
}

bool provider_find_upcalls(struct provider *provider, const OSSL_DISPATCH *offered)
{
    struct upcalls *core = &provider->core;

    *core = (struct upcalls){
        .get_params = FIND(core_get_params, CORE_GET_PARAMS),
        .new_error = FIND(core_new_error, CORE_NEW_ERROR),
        .set_error_debug = FIND(core_set_error_debug, CORE_SET_ERROR_DEBUG),
        .vset_error = FIND(core_vset_error, CORE_VSET_ERROR),
        .allocate = FIND(CRYPTO_malloc, CRYPTO_MALLOC),
        .free = FIND(CRYPTO_free, CRYPTO_FREE),
        .register_child = FIND(provider_register_child_cb, PROVIDER_REGISTER_CHILD_CB),
        .deregister_child = FIND(provider_deregister_child_cb, PROVIDER_DEREGISTER_CHILD_CB),
        .provider_name = FIND(provider_name, PROVIDER_NAME),
        .provider_up_ref = FIND(provider_up_ref, PROVIDER_UP_REF),
        .provider_free = FIND(provider_free, PROVIDER_FREE),
        .get_library_context = FIND(core_get_libctx, CORE_GET_LIBCTX),
        .set_error_mark = FIND(core_set_error_mark, CORE_SET_ERROR_MARK),
        .pop_error_to_mark = FIND(core_pop_error_to_mark, CORE_POP_ERROR_TO_MARK),
    };
    return core->get_params != NULL && core->new_error != NULL && core->set_error_debug != NULL &&
           core->vset_error != NULL && core->allocate != NULL && core->free != NULL;
}

const char *provider_core_text(const struct provider *provider, const char *key)
{
    char *text = NULL;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr(key, &text, 0), OSSL_PARAM_END};

    return provider->core.get_params(provider->handle, request) ? text : NULL;
}

void *provider_allocate(const struct provider *provider, size_t bytes)
{
    return provider->core.allocate(bytes, __FILE__, __LINE__);
}

void provider_free(const struct provider *provider, void *memory)
{
    provider->core.free(memory, __FILE__, __LINE__);
}

void provider_raise(const struct provider *provider, const char *file, int line,
                    const char *function, int reason, const char *format, ...)
{
    va_list arguments;

    if (provider == NULL)
        return;
    provider->core.new_error(provider->handle);
    provider->core.set_error_debug(provider->handle, file, line, function);
    va_start(arguments, format);
    /* With ERR_LIB_PROV, callers see the same error codes and strings as from `default`. */
    if (reason >> ERR_LIB_OFFSET == 0)
        reason = (int)ERR_PACK(ERR_LIB_PROV, 0, reason);
    provider->core.vset_error(provider->handle, (uint32_t)reason, format, arguments);
    va_end(arguments);
}
