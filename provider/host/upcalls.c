#include "provider.h"

#include <openssl/err.h>
#include <openssl/params.h>
#include <stdlib.h>

bool provider_find_upcalls(struct provider *provider, const OSSL_DISPATCH *offered)
{
    struct upcalls *core = &provider->core;

    for (; offered->function_id != 0; offered++) {
        if (offered->function_id == OSSL_FUNC_CORE_GET_PARAMS)
            core->get_params = OSSL_FUNC_core_get_params(offered);
        else if (offered->function_id == OSSL_FUNC_CORE_NEW_ERROR)
            core->new_error = OSSL_FUNC_core_new_error(offered);
        else if (offered->function_id == OSSL_FUNC_CORE_SET_ERROR_DEBUG)
            core->set_error_debug = OSSL_FUNC_core_set_error_debug(offered);
        else if (offered->function_id == OSSL_FUNC_CORE_VSET_ERROR)
            core->vset_error = OSSL_FUNC_core_vset_error(offered);
    }
    return core->get_params != NULL && core->new_error != NULL && core->set_error_debug != NULL &&
           core->vset_error != NULL;
}

const char *provider_core_text(const struct provider *provider, const char *key)
{
    char *text = NULL;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr(key, &text, 0), OSSL_PARAM_END};

    return provider->core.get_params(provider->handle, request) ? text : NULL;
}

void *provider_allocate(const struct provider *provider ossl_unused, size_t bytes)
{
    return malloc(bytes);
}

void provider_free(const struct provider *provider ossl_unused, void *memory)
{
    free(memory);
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
    /* Naming the library gives callers the very codes and strings of the default provider. */
    provider->core.vset_error(provider->handle, (uint32_t)ERR_PACK(ERR_LIB_PROV, 0, reason), format,
                              arguments);
    va_end(arguments);
}
