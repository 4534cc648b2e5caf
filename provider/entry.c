/* The module's entry point, and the provider's own dispatch table. */
#include "ciphers/registry.h"
#include "evp/release.h"
#include "evp/secret_key.h"
#include "host/fetch_cache.h"
#include "host/fips.h"
#include "host/params.h"
#include "host/settings.h"
#include "host/speed_command.h"
#include "host/usage.h"

#include <openssl/err.h>
#include <string.h>

/* OpenSSL holds this as the provider's context. The ciphers see only its first part. */
struct module {
    struct provider provider;
    struct offer offer;
};

static const OSSL_PARAM *gettable_params(void *context ossl_unused)
{
    static const OSSL_PARAM gettable[] = {
        OSSL_PARAM_utf8_ptr("name", NULL, 0),
        OSSL_PARAM_utf8_ptr("version", NULL, 0),
        OSSL_PARAM_utf8_ptr("buildinfo", NULL, 0),
        OSSL_PARAM_int("status", NULL),
        OSSL_PARAM_utf8_ptr("fastaes-kernels", NULL, 0),
        OSSL_PARAM_utf8_ptr("fastaes-modes", NULL, 0),
        OSSL_PARAM_utf8_ptr("fastaes-all-modes", NULL, 0),
        OSSL_PARAM_END,
    };

    return gettable;
}

static const char *build_info(const struct provider *provider)
{
    return provider->fips.was_seen ? "kernel=none ghash=none (the FIPS provider is loaded)"
                                   : provider->selection.text;
}

static bool get_param(const struct module *module, OSSL_PARAM *param)
{
    const struct provider *provider = &module->provider;
    bool is_serving = provider->offers_ciphers && !provider->fips.was_seen;

    if (strcmp(param->key, "name") == 0)
        return param_write_text(provider, param, "fastaes");
    if (strcmp(param->key, "version") == 0)
        return param_write_text(provider, param, FASTAES_VERSION);
    if (strcmp(param->key, "buildinfo") == 0)
        return param_write_text(provider, param, build_info(provider));
    if (strcmp(param->key, "status") == 0)
        return param_write_number(provider, param, 1);
    if (strcmp(param->key, "fastaes-kernels") == 0)
        return param_write_text(provider, param, provider->selection.choices);
    if (strcmp(param->key, "fastaes-modes") == 0)
        return param_write_text(provider, param, is_serving ? module->offer.names : "");
    if (strcmp(param->key, "fastaes-all-modes") == 0)
        return param_write_text(provider, param, module->offer.all_names);
    return true;
}

static int get_params(void *context, OSSL_PARAM params[])
{
    for (OSSL_PARAM *param = params; param != NULL && param->key != NULL; param++)
        if (!get_param(context, param))
            return false;
    return true;
}

static const OSSL_ALGORITHM *query_operation(void *context, int operation, int *no_cache)
{
    struct module *module = context;
    struct provider *provider = &module->provider;

    *no_cache = 0;
    if (!atomic_exchange(&provider->was_queried, true))
        speed_command_assist(provider);
    if (operation == OSSL_OP_RAND && provider->offers_ciphers)
        fetch_cache_prime(provider);
    if (operation != OSSL_OP_CIPHER && operation != OSSL_OP_SKEYMGMT)
        return NULL;
    if (!provider->offers_ciphers || fips_takes_over(provider))
        return NULL;
    if (provider->needs_default && !provider->fips.default_was_seen)
        return NULL;
    return operation == OSSL_OP_CIPHER ? module->offer.algorithms : secret_key_managers;
}

static void teardown(void *context)
{
    usage_release_page(((struct provider *)context)->usage_page);
    provider_free(context, context);
}

static const OSSL_DISPATCH provider_functions[] = {
    DISPATCH(OSSL_FUNC_PROVIDER_TEARDOWN, teardown),
    DISPATCH(OSSL_FUNC_PROVIDER_GETTABLE_PARAMS, gettable_params),
    DISPATCH(OSSL_FUNC_PROVIDER_GET_PARAMS, get_params),
    DISPATCH(OSSL_FUNC_PROVIDER_QUERY_OPERATION, query_operation),
    {0, NULL},
};

/* `openssl speed` would time OpenSSL's own code, unawares, in a mode that the config left out. */
static const char *modes_setting(const struct provider *provider, const struct settings *settings)
{
    if (speed_command_names_us(provider))
        return settings_get(settings, NULL, "FASTAES_MODES", "all");
    return settings_get(settings, "modes", "FASTAES_MODES",
                        provider->needs_default ? "auto" : DEFAULT_MODES);
}

static cpu_features hidden_features(const struct settings *settings)
{
    const char *mask =
        cpu_mask_variable != NULL ? settings_get(settings, NULL, cpu_mask_variable, NULL) : NULL;

    return mask != NULL ? ~cpu_left_by_mask(mask) : 0;
}

static bool choose_kernel(struct provider *provider, const struct settings *settings,
                          operation_set operations)
{
    struct kernel_request request = {
        .cpu = cpu_detect(),
        .hidden = hidden_features(settings),
        .kernel_setting = settings_get(settings, "kernel", "FASTAES_KERNEL", "auto"),
        .ghash_setting = settings_get(settings, "ghash", "FASTAES_GHASH", "auto"),
        .operations = operations,
        .workspace = provider_allocate(provider, SELF_TEST_BYTES),
    };

    if (request.workspace == NULL)
        return FAIL(provider, ERR_R_MALLOC_FAILURE, "no memory for the self-test");

    enum selection_outcome outcome = kernel_select(&provider->selection, &request);

    provider_free(provider, request.workspace);
    if (outcome == SELECTION_FAILED)
        return FAIL(provider, PROV_R_NOT_SUPPORTED, "fastaes: %s", provider->selection.text);
    provider->offers_ciphers = outcome == SELECTION_MADE;
    if (provider->offers_ciphers)
        usage_note_kernel(&provider->selection.kernel);
    return true;
}

static bool choose_counting(struct provider *provider, const struct settings *settings)
{
    const char *value = settings_get(settings, "counters", "FASTAES_COUNTERS", "off");

    provider->is_counting = strcmp(value, "on") == 0;
    return provider->is_counting || strcmp(value, "off") == 0 ||
           FAIL(provider, PROV_R_NOT_SUPPORTED,
                "fastaes: counters \"%.40s\" is unknown; the choices are on, off", value);
}

/*
 * Under the name FastAES the module is added to a list of providers that someone else chose, and
 * wins because that name sorts first. It must not bring AES to a list that has none.
 */
static bool is_added_to_others(const struct provider *provider)
{
    const char *name = provider_core_text(provider, "provider-name");

    return name != NULL && strcmp(name, "FastAES") == 0;
}

static bool configure(struct module *module)
{
    struct provider *provider = &module->provider;
    struct settings settings;

    provider->needs_default = is_added_to_others(provider);
    release_identify(provider);
    if (!settings_open(&settings, provider))
        return false;

    bool is_configured = choose_counting(provider, &settings) &&
                         offer_make(&module->offer, provider, modes_setting(provider, &settings)) &&
                         choose_kernel(provider, &settings, module->offer.operations);

    settings_close(&settings);
    if (is_configured && provider->offers_ciphers) {
        offer_suit_kernel(&module->offer, &provider->selection.kernel);
        if (release_has(provider, GENERATOR_KEEPS_OWN_AES))
            fetch_cache_find_host(provider);
    }
    return is_configured;
}

/* Not inlined, so that its frame is gone when the self-test needs the stack. */
OUT_OF_LINE struct module *new_module(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *core)
{
    struct provider provider = {.handle = handle};

    if (!provider_find_upcalls(&provider, core))
        return NULL;

    struct module *module = provider_allocate(&provider, sizeof *module);

    if (module == NULL)
        (void)FAIL(&provider, ERR_R_MALLOC_FAILURE, "no memory for the provider");
    else
        *module = (struct module){.provider = provider};
    return module;
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *in,
                                                              const OSSL_DISPATCH **out,
                                                              void **provctx)
{
    struct module *module = new_module(handle, in);

    if (module == NULL)
        return false;
    if (!configure(module)) {
        provider_free(&module->provider, module);
        return false;
    }
    module->provider.usage_page = usage_hold_page(module->provider.is_counting);
    *out = provider_functions;
    *provctx = module;
    return true;
}
