#include "contender.h"

#include "fatal.h"

#include <openssl/core_names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct contender *loaded;

/* Returns NULL if the provider does not load. `builtin` is NULL for one that OpenSSL can find. */
static struct contender *load(const char *name, OSSL_provider_init_fn *builtin)
{
    OSSL_LIB_CTX *library = libcrypto.OSSL_LIB_CTX_new();

    if (library == NULL ||
        (builtin != NULL && !libcrypto.OSSL_PROVIDER_add_builtin(library, name, builtin)))
        fatal("out of memory");
    (void)libcrypto_take_error();

    OSSL_PROVIDER *provider = libcrypto.OSSL_PROVIDER_load(library, name);

    if (provider == NULL) {
        libcrypto.OSSL_LIB_CTX_free(library);
        return NULL;
    }

    struct contender *contender = allocate(1, sizeof *contender);

    *contender = (struct contender){.library = library, .provider = provider, .next = loaded};
    loaded = contender;
    return contender;
}

static struct contender *must_have_loaded(const char *name, struct contender *contender)
{
    if (contender == NULL)
        fatal("cannot load %s: %s", name, libcrypto_take_error());
    return contender;
}

static void read_ciphers(struct contender *contender)
{
    int no_cache;
    const OSSL_ALGORITHM *offered =
        libcrypto.OSSL_PROVIDER_query_operation(contender->provider, OSSL_OP_CIPHER, &no_cache);
    size_t count = 0;

    while (offered != NULL && offered[count].algorithm_names != NULL)
        count++;
    contender->ciphers = allocate(count, sizeof *contender->ciphers);
    contender->cipher_count = count;
    for (size_t i = 0; i < count; i++)
        contender->ciphers[i] = cipher_fetch(contender->library, offered[i].algorithm_names);
    libcrypto.OSSL_PROVIDER_unquery_operation(contender->provider, OSSL_OP_CIPHER, offered);
}

const struct contender *contender_default(void)
{
    return must_have_loaded("the default provider", load("default", NULL));
}

const struct contender *contender_baseline(const char *name, OSSL_provider_init_fn *init)
{
    struct contender *contender = must_have_loaded(name, load(name, init));

    (void)snprintf(contender->kernel, NAME_BYTES, "%s", name);
    (void)snprintf(contender->ghash, NAME_BYTES, "none");
    contender->is_baseline = true;
    read_ciphers(contender);
    return contender;
}

/* A provider parameter's text, which is empty if the provider does not know the parameter. */
static const char *ask(const struct contender *contender, const char *name)
{
    const char *text = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(name, &text, 0), OSSL_PARAM_END};

    return libcrypto.OSSL_PROVIDER_get_params(contender->provider, params) ? text : "";
}

static void read_choice(struct contender *contender)
{
    const char *text = ask(contender, OSSL_PROV_PARAM_BUILDINFO);

    if (sscanf(text, "kernel=%31s ghash=%31s", contender->kernel, contender->ghash) != 2)
        fatal("the module is not fastaes");
    if (strcmp(contender->kernel, "none") == 0)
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

static struct contender *load_with_settings(const char *module, struct settings settings)
{
    char *old_kernel = replace_variable("FASTAES_KERNEL", settings.kernel);
    char *old_ghash = replace_variable("FASTAES_GHASH", settings.ghash);
    char *old_modes = replace_variable("FASTAES_MODES", settings.modes);
    struct contender *contender = load(module, NULL);

    restore_variable("FASTAES_KERNEL", old_kernel);
    restore_variable("FASTAES_GHASH", old_ghash);
    restore_variable("FASTAES_MODES", old_modes);
    return contender;
}

static const struct contender *examined(struct contender *fastaes)
{
    read_choice(fastaes);
    read_ciphers(fastaes);
    return fastaes;
}

const struct contender *contender_try_fastaes(const char *module, struct settings settings)
{
    struct contender *contender = load_with_settings(module, settings);

    return contender != NULL ? examined(contender) : NULL;
}

const struct contender *contender_fastaes(const char *module, struct settings settings)
{
    return examined(must_have_loaded(module, load_with_settings(module, settings)));
}

const struct cipher *contender_cipher(const struct contender *contender, const char *name)
{
    for (size_t i = 0; i < contender->cipher_count; i++)
        if (libcrypto.EVP_CIPHER_is_a(contender->ciphers[i].evp, name))
            return &contender->ciphers[i];
    return NULL;
}

bool contender_has_mode(const struct contender *contender, const char *mode)
{
    for (size_t i = 0; i < contender->cipher_count; i++)
        if (strcasecmp(contender->ciphers[i].mode, mode) == 0)
            return true;
    return false;
}

struct list contender_kernels(const char *module)
{
    static char names[512];
    const struct contender *fastaes = must_have_loaded(
        module, load_with_settings(module, (struct settings){"auto", "auto", "all"}));

    if (snprintf(names, sizeof names, "%s", ask(fastaes, "fastaes-kernels")) == 0)
        fatal("this module does not list its kernels: name them with --kernel");
    return list_split(names);
}

void contender_unload_all(void)
{
    while (loaded != NULL) {
        struct contender *contender = loaded;

        loaded = contender->next;
        for (size_t i = 0; i < contender->cipher_count; i++)
            libcrypto.EVP_CIPHER_free(contender->ciphers[i].evp);
        free(contender->ciphers);
        libcrypto.OSSL_PROVIDER_unload(contender->provider);
        libcrypto.OSSL_LIB_CTX_free(contender->library);
        free(contender);
    }
}
