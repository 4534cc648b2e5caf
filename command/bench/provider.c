#include "provider.h"

#include "fatal.h"

#include <openssl/core_names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct provider *loaded;

/* Returns NULL if the provider does not load. `builtin` is NULL for one that OpenSSL can find. */
static struct provider *load(const char *name, OSSL_provider_init_fn *builtin)
{
    OSSL_LIB_CTX *library = libcrypto.OSSL_LIB_CTX_new();

    if (library == NULL ||
        (builtin != NULL && !libcrypto.OSSL_PROVIDER_add_builtin(library, name, builtin)))
        fatal("out of memory");
    (void)libcrypto_take_error();

    OSSL_PROVIDER *handle = libcrypto.OSSL_PROVIDER_load(library, name);

    if (handle == NULL) {
        libcrypto.OSSL_LIB_CTX_free(library);
        return NULL;
    }

    struct provider *provider = allocate(1, sizeof *provider);

    *provider = (struct provider){.library = library, .handle = handle, .next = loaded};
    loaded = provider;
    return provider;
}

static struct provider *must_have_loaded(const char *name, struct provider *provider)
{
    if (provider == NULL)
        fatal("cannot load %s: %s", name, libcrypto_take_error());
    return provider;
}

static void read_ciphers(struct provider *provider)
{
    int no_cache;
    const OSSL_ALGORITHM *offered =
        libcrypto.OSSL_PROVIDER_query_operation(provider->handle, OSSL_OP_CIPHER, &no_cache);
    size_t count = 0;

    while (offered != NULL && offered[count].algorithm_names != NULL)
        count++;
    provider->ciphers = allocate(count, sizeof *provider->ciphers);
    provider->cipher_count = count;
    for (size_t i = 0; i < count; i++)
        provider->ciphers[i] = cipher_fetch(provider->library, offered[i].algorithm_names);
    libcrypto.OSSL_PROVIDER_unquery_operation(provider->handle, OSSL_OP_CIPHER, offered);
}

const struct provider *provider_default(void)
{
    return must_have_loaded("the default provider", load("default", NULL));
}

const struct provider *provider_baseline(const char *name, OSSL_provider_init_fn *init)
{
    struct provider *provider = must_have_loaded(name, load(name, init));

    (void)snprintf(provider->kernel, NAME_BYTES, "%s", name);
    (void)snprintf(provider->ghash, NAME_BYTES, "none");
    provider->is_baseline = true;
    read_ciphers(provider);
    return provider;
}

/* A provider parameter's text, which is empty if the provider does not know the parameter. */
static const char *ask(const struct provider *provider, const char *name)
{
    const char *text = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(name, &text, 0), OSSL_PARAM_END};

    return libcrypto.OSSL_PROVIDER_get_params(provider->handle, params) ? text : "";
}

static void read_choice(struct provider *provider)
{
    const char *text = ask(provider, OSSL_PROV_PARAM_BUILDINFO);

    if (sscanf(text, "kernel=%31s ghash=%31s", provider->kernel, provider->ghash) != 2)
        fatal("the module is not fastaes");
    if (strcmp(provider->kernel, "none") == 0)
        fatal("fastaes offers no cipher here unless --kernel forces one: %s", text);
}

/* Returns a copy of the old value, or NULL. A NULL value leaves the variable alone. */
static char *replace_variable(const char *variable, const char *value)
{
    const char *old = getenv(variable);
    char *copy = old != NULL ? strdup(old) : NULL;

    if (value != NULL && setenv(variable, value, 1) != 0)
        fatal("out of memory");
    return copy;
}

static void restore_variable(const char *variable, char *old)
{
    (void)(old != NULL ? setenv(variable, old, 1) : unsetenv(variable));
    free(old);
}

static struct provider *load_with_settings(const char *module, struct settings settings)
{
    char *old_kernel = replace_variable("FASTAES_KERNEL", settings.kernel);
    char *old_ghash = replace_variable("FASTAES_GHASH", settings.ghash);
    char *old_modes = replace_variable("FASTAES_MODES", settings.modes);
    char *old_counters = replace_variable("FASTAES_COUNTERS", settings.counters);
    struct provider *provider = load(module, NULL);

    restore_variable("FASTAES_KERNEL", old_kernel);
    restore_variable("FASTAES_GHASH", old_ghash);
    restore_variable("FASTAES_MODES", old_modes);
    restore_variable("FASTAES_COUNTERS", old_counters);
    return provider;
}

static const struct provider *examined(struct provider *fastaes)
{
    read_choice(fastaes);
    read_ciphers(fastaes);
    return fastaes;
}

const struct provider *provider_try_fastaes(const char *module, struct settings settings)
{
    struct provider *provider = load_with_settings(module, settings);

    return provider != NULL ? examined(provider) : NULL;
}

const struct provider *provider_fastaes(const char *module, struct settings settings)
{
    return examined(must_have_loaded(module, load_with_settings(module, settings)));
}

const struct cipher *provider_cipher(const struct provider *provider, const char *name)
{
    for (size_t i = 0; i < provider->cipher_count; i++)
        if (libcrypto.EVP_CIPHER_is_a(provider->ciphers[i].evp, name))
            return &provider->ciphers[i];
    return NULL;
}

bool provider_has_mode(const struct provider *provider, const char *mode)
{
    for (size_t i = 0; i < provider->cipher_count; i++)
        if (strcasecmp(provider->ciphers[i].mode, mode) == 0)
            return true;
    return false;
}

struct list provider_kernels(const char *module)
{
    static char names[512];
    const struct provider *fastaes = must_have_loaded(
        module, load_with_settings(module, (struct settings){"auto", "auto", .modes = "all"}));

    if (snprintf(names, sizeof names, "%s", ask(fastaes, "fastaes-kernels")) == 0)
        fatal("this module does not list its kernels: name them with --kernel");
    return list_split(names);
}

void provider_unload_all(void)
{
    while (loaded != NULL) {
        struct provider *provider = loaded;

        loaded = provider->next;
        for (size_t i = 0; i < provider->cipher_count; i++)
            libcrypto.EVP_CIPHER_free(provider->ciphers[i].evp);
        free(provider->ciphers);
        libcrypto.OSSL_PROVIDER_unload(provider->handle);
        libcrypto.OSSL_LIB_CTX_free(provider->library);
        free(provider);
    }
}
