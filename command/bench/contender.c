#include "contender.h"

#include "fatal.h"

#include <openssl/core_names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct contender loaded[2 * LIST_CAPACITY];
static size_t loaded_count;

static struct contender *load(const char *module)
{
    if (loaded_count == sizeof loaded / sizeof loaded[0])
        fatal("too many kernels and GHASH methods");

    struct contender *contender = &loaded[loaded_count];

    contender->library = libcrypto.OSSL_LIB_CTX_new();
    if (contender->library == NULL)
        fatal("out of memory");
    contender->provider = libcrypto.OSSL_PROVIDER_load(contender->library, module);
    if (contender->provider == NULL) {
        libcrypto.OSSL_LIB_CTX_free(contender->library);
        return NULL;
    }
    loaded_count++;
    return contender;
}

const struct contender *contender_default(void)
{
    const struct contender *contender = load("default");

    if (contender == NULL)
        fatal("cannot load the default provider: %s", libcrypto_take_error());
    return contender;
}

static void read_choice(struct contender *contender)
{
    const char *text = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, &text, 0),
                           OSSL_PARAM_END};

    if (!libcrypto.OSSL_PROVIDER_get_params(contender->provider, params) ||
        sscanf(text, "kernel=%31s ghash=%31s", contender->kernel, contender->ghash) != 2)
        fatal("the module is not fastaes");
    if (strcmp(contender->kernel, "none") == 0)
        fatal("fastaes offers no cipher here unless --kernel forces one: %s", text);
}

/* Returns a copy of the old value, or NULL. A NULL value leaves the variable alone. */
static char * override(const char *variable, const char *value)
{
    const char *old = getenv(variable);
    char *copy = old != NULL ? strdup(old) : NULL;

    if (value != NULL && setenv(variable, value, 1) != 0)
        fatal("out of memory");
    return copy;
}

static void restore(const char *variable, char *old)
{
    (void)(old != NULL ? setenv(variable, old, 1) : unsetenv(variable));
    free(old);
}

static struct contender *load_with_settings(const char *module, const char *kernel,
                                            const char *ghash)
{
    char *old_kernel = override("FASTAES_KERNEL", kernel);
    char *old_ghash = override("FASTAES_GHASH", ghash);

    (void)libcrypto_take_error();

    struct contender *contender = load(module);

    restore("FASTAES_KERNEL", old_kernel);
    restore("FASTAES_GHASH", old_ghash);
    return contender;
}

const struct contender *contender_try_fastaes(const char *module, const char *kernel,
                                              const char *ghash)
{
    struct contender *contender = load_with_settings(module, kernel, ghash);

    if (contender != NULL)
        read_choice(contender);
    return contender;
}

const struct contender *contender_fastaes(const char *module, const char *kernel, const char *ghash)
{
    const struct contender *contender = contender_try_fastaes(module, kernel, ghash);

    if (contender == NULL)
        fatal("cannot load %s: %s", module, libcrypto_take_error());
    return contender;
}

/* The module lists its kernels when it refuses one. */
struct list contender_kernels(const char *module)
{
    static const char opening[] = "are auto, ";
    static char choices[512];

    if (load_with_settings(module, "?", "auto") != NULL)
        fatal("the module is not fastaes");

    const char *error = libcrypto_take_error();
    const char *start = strstr(error, opening);

    if (start == NULL)
        fatal("cannot load %s: %s", module, error);
    (void)snprintf(choices, sizeof choices, "%s", start + strlen(opening));
    return list_split(choices);
}

void contender_unload_all(void)
{
    while (loaded_count > 0) {
        loaded_count--;
        libcrypto.OSSL_PROVIDER_unload(loaded[loaded_count].provider);
        libcrypto.OSSL_LIB_CTX_free(loaded[loaded_count].library);
    }
}
