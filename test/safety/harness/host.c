#include "host.h"

#include "host/provider.h"
#include "tap.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REASON_MASK = 0xffff };

any_fn *dispatch_function(const OSSL_DISPATCH *table, int id)
{
    for (; table->function_id != 0; table++)
        if (table->function_id == id)
            return table->function;
    tap_bail_out("the module lacks function %d", id);
}

#define FIND(table, name, id) ((OSSL_FUNC_##name##_fn *)dispatch_function(table, OSSL_FUNC_##id))

static int give_settings(const OSSL_CORE_HANDLE *handle, OSSL_PARAM params[])
{
    const struct host *host = (const struct host *)handle;

    for (OSSL_PARAM *param = params; param->key != NULL; param++) {
        if (strcmp(param->key, "kernel") == 0)
            *(const char **)param->data = host->kernel_setting;
        else if (strcmp(param->key, "ghash") == 0)
            *(const char **)param->data = host->ghash_setting;
        else if (strcmp(param->key, "modes") == 0)
            *(const char **)param->data = "all";
    }
    return true;
}

static void count_error(const OSSL_CORE_HANDLE *handle)
{
    ((struct host *)handle)->errors++;
}

static void ignore_origin(const OSSL_CORE_HANDLE *handle ossl_unused, const char *file ossl_unused,
                          int line ossl_unused, const char *function ossl_unused)
{
}

__attribute__((format(printf, 3, 0))) static void
keep_error(const OSSL_CORE_HANDLE *handle, uint32_t code, const char *format, va_list arguments)
{
    struct host *host = (struct host *)handle;

    host->reason = (int)(code & REASON_MASK);
    host->detail[0] = '\0';
    if (format != NULL)
        (void)vsnprintf(host->detail, sizeof host->detail, format, arguments);
}

static void *allocate(size_t bytes, const char *file ossl_unused, int line ossl_unused)
{
    return malloc(bytes);
}

static void release(void *memory, const char *file ossl_unused, int line ossl_unused)
{
    free(memory);
}

const char *module_path(void)
{
    static char path[PATH_MAX];
    const char *chosen = getenv("FASTAES_MODULE");
    const char *folder = getenv("OPENSSL_MODULES");

    if (chosen != NULL)
        return chosen;
    if (folder == NULL)
        tap_bail_out("set FASTAES_MODULE to the path of fastaes.so");
    (void)snprintf(path, sizeof path, "%s/fastaes.so", folder);
    return path;
}

OSSL_provider_init_fn *module_entry(void)
{
    void *module = dlopen(module_path(), RTLD_NOW);
    void *entry = module != NULL ? dlsym(module, "OSSL_provider_init") : NULL;

    if (entry == NULL)
        tap_bail_out("%s", dlerror());
    return (OSSL_provider_init_fn *)entry;
}

uint8_t *module_start(void)
{
    static Dl_info module;

    if (module.dli_fbase == NULL && dladdr((void *)module_entry(), &module) == 0)
        tap_bail_out("cannot locate the module");
    return module.dli_fbase;
}

bool host_try_start(struct host *host, OSSL_provider_init_fn *entry)
{
    static const OSSL_DISPATCH upcalls[] = {
        {OSSL_FUNC_CORE_GET_PARAMS, (any_fn *)give_settings},
        {OSSL_FUNC_CORE_NEW_ERROR, (any_fn *)count_error},
        {OSSL_FUNC_CORE_SET_ERROR_DEBUG, (any_fn *)ignore_origin},
        {OSSL_FUNC_CORE_VSET_ERROR, (any_fn *)keep_error},
        {OSSL_FUNC_CRYPTO_MALLOC, (any_fn *)allocate},
        {OSSL_FUNC_CRYPTO_FREE, (any_fn *)release},
        {0, NULL},
    };

    return entry((const OSSL_CORE_HANDLE *)host, upcalls, &host->functions, &host->provider) != 0;
}

static void host_start(struct host *host, const char *kernel_setting, const char *ghash_setting)
{
    /* These would override the settings, and every case would check the same kernel. */
    (void)unsetenv("FASTAES_KERNEL");
    (void)unsetenv("FASTAES_GHASH");
    (void)unsetenv("FASTAES_MODES");
    *host = (struct host){.kernel_setting = kernel_setting, .ghash_setting = ghash_setting};
    if (!host_try_start(host, module_entry()))
        tap_bail_out("%s", host->detail);
}

void host_start_any(struct host *host)
{
    host_start(host, "auto", "auto");
    if (host_offers(host, OSSL_OP_CIPHER) == NULL) {
        host_stop(host);
        host_start(host, "portable", "auto");
    }
}

void host_start_case(struct host *host, const struct kernel_case *each)
{
    if (each->can_be_forced) {
        host_start(host, each->kernel_setting, each->ghash_setting);
        return;
    }
    host_start_any(host);
    *host_kernel(host) = each->kernel;
}

bool brings_new_part(const struct kernel_case *each)
{
    if (!each->can_be_forced)
        return false;

    bool has_new_aes = is_first_sight(each->kernel.aes);

    return is_first_sight(each->kernel.ghash) || has_new_aes;
}

bool shows_most_c(const struct kernel_case *each)
{
    static char fastest, portable;
    bool is_portable = (each->kernel.aes->needs | each->kernel.ghash->needs) == 0;

    return is_first_sight(is_portable ? &portable : &fastest);
}

void host_stop(struct host *host)
{
    FIND(host->functions, provider_teardown, PROVIDER_TEARDOWN)(host->provider);
    host->provider = NULL;
}

bool host_get_params(const struct host *host, OSSL_PARAM params[])
{
    return FIND(host->functions, provider_get_params, PROVIDER_GET_PARAMS)(host->provider, params);
}

const OSSL_ALGORITHM *host_offers(const struct host *host, int operation)
{
    int no_cache;

    return FIND(host->functions, provider_query_operation,
                PROVIDER_QUERY_OPERATION)(host->provider, operation, &no_cache);
}

static const OSSL_DISPATCH *find_cipher(const struct host *host, const struct mode *mode,
                                        size_t aes_key_bytes)
{
    char name[32];
    size_t length =
        (size_t)snprintf(name, sizeof name, "AES-%zu-%s", 8 * aes_key_bytes, mode->name);

    for (const OSSL_ALGORITHM *each = host_offers(host, OSSL_OP_CIPHER);
         each != NULL && each->algorithm_names != NULL; each++)
        if (strncmp(each->algorithm_names, name, length) == 0 &&
            strchr(":", each->algorithm_names[length]) != NULL)
            return each->implementation;
    tap_bail_out("the module does not offer %s", name);
}

struct host_cipher host_cipher(const struct host *host, const struct mode *mode,
                               size_t aes_key_bytes)
{
    const OSSL_DISPATCH *table = find_cipher(host, mode, aes_key_bytes);

    return (struct host_cipher){
        .new_context = FIND(table, cipher_newctx, CIPHER_NEWCTX),
        .copy_context = FIND(table, cipher_dupctx, CIPHER_DUPCTX),
        .free_context = FIND(table, cipher_freectx, CIPHER_FREECTX),
        .encrypt_init = FIND(table, cipher_encrypt_init, CIPHER_ENCRYPT_INIT),
        .decrypt_init = FIND(table, cipher_decrypt_init, CIPHER_DECRYPT_INIT),
        .update = FIND(table, cipher_update, CIPHER_UPDATE),
        .final = FIND(table, cipher_final, CIPHER_FINAL),
        .raw = FIND(table, cipher_cipher, CIPHER_CIPHER),
        .get = FIND(table, cipher_get_ctx_params, CIPHER_GET_CTX_PARAMS),
        .set = FIND(table, cipher_set_ctx_params, CIPHER_SET_CTX_PARAMS),
    };
}

struct kernel *host_kernel(const struct host *host)
{
    return &((struct provider *)host->provider)->selection.kernel;
}
