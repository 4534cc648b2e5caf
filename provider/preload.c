/*
 * fastaes-preload.so: in LD_PRELOAD, it adds fastaes to whatever config a program reads.
 *
 * libcrypto asks for the variable OPENSSL_CONF just before it reads its config. This library
 * passes the question on, but first loads the module into that libcrypto. No config is touched, so
 * whatever fails here costs only the speed-up.
 *
 * Every child process inherits the library. So it links nothing and imports only weak symbols, and
 * where one is missing, as backtrace is on musl, it only answers.
 */
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <openssl/core.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#pragma weak backtrace
#pragma weak dladdr1
#pragma weak dlclose
#pragma weak dlerror
#pragma weak dlopen
#pragma weak dlsym
#pragma weak environ
#pragma weak getauxval

#define EXPORTED __attribute__((visibility("default")))

/* This name sorts before OpenSSL's providers, and the module knows by it that it was added. */
#define PROVIDER_NAME "FastAES"

/* Enough to reach OPENSSL_init_crypto from its own question, but not from a provider's. */
enum { SEARCHED_FRAMES = 16 };

typedef int add_builtin_fn(OSSL_LIB_CTX *context, const char *name, OSSL_provider_init_fn *init);
typedef OSSL_PROVIDER *try_load_fn(OSSL_LIB_CTX *context, const char *name, int keeps_fall_back);
typedef int error_mark_fn(void);
typedef char *getenv_fn(const char *name);

/* It stays loaded until exit. This tells leak checkers so. */
static OSSL_PROVIDER *volatile loaded;

/* What follows `prefix` in `text`, or NULL if it starts otherwise. */
static const char *after(const char *prefix, const char *text)
{
    for (; *prefix != '\0'; prefix++, text++)
        if (*prefix != *text)
            return NULL;
    return text;
}

static bool is_named(const char *name, const char *text)
{
    const char *rest = text != NULL ? after(name, text) : NULL;

    return rest != NULL && *rest == '\0';
}

/* Answers until the constructor has run, as when another library's malloc starts up. */
static char *value_of(const char *name)
{
    if (&environ == NULL || environ == NULL || name[0] == '\0')
        return NULL;
    for (char **entry = environ; *entry != NULL; entry++) {
        const char *rest = after(name, *entry);

        if (rest != NULL && *rest == '=')
            return (char *)rest + 1;
    }
    return NULL;
}

static bool is_privileged(void)
{
    return getauxval == NULL || getauxval(AT_SECURE) != 0;
}

static char *secure_value_of(const char *name)
{
    return is_privileged() ? NULL : value_of(name);
}

/* Those that the program would call without us. A library of its own may have replaced libc's. */
static getenv_fn *next_getenv = value_of, *next_secure_getenv = secure_value_of;

__attribute__((constructor)) static void find_next(void)
{
    getenv_fn *plain = dlsym != NULL ? (getenv_fn *)dlsym(RTLD_NEXT, "getenv") : NULL;
    getenv_fn *secure = dlsym != NULL ? (getenv_fn *)dlsym(RTLD_NEXT, "secure_getenv") : NULL;

    if (plain != NULL && secure != NULL) {
        next_getenv = plain;
        next_secure_getenv = secure;
    }
}

/*
 * A handle for the libcrypto that is starting up, or NULL. At any other time, loading a provider
 * would make it read its config earlier than the program meant.
 */
static void *open_starting_libcrypto(void)
{
    void *frames[SEARCHED_FRAMES];

    for (int i = 0, count = backtrace(frames, SEARCHED_FRAMES); i < count; i++) {
        Dl_info place;
        struct link_map *file;

        if (dladdr1(frames[i], &place, (void **)&file, RTLD_DL_LINKMAP) &&
            is_named("OPENSSL_init_crypto", place.dli_sname))
            return dlopen(file->l_name[0] != '\0' ? file->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    }
    return NULL;
}

static OSSL_provider_init_fn *open_module(void)
{
    const char *path = value_of("FASTAES_MODULE");
    void *module = dlopen(path != NULL && path[0] != '\0' ? path : "$ORIGIN/fastaes.so", RTLD_NOW);

    return module != NULL ? (OSSL_provider_init_fn *)dlsym(module, "OSSL_provider_init") : NULL;
}

static void add_provider(void *libcrypto)
{
    add_builtin_fn *add_builtin = (add_builtin_fn *)dlsym(libcrypto, "OSSL_PROVIDER_add_builtin");
    try_load_fn *try_load = (try_load_fn *)dlsym(libcrypto, "OSSL_PROVIDER_try_load");
    error_mark_fn *set_mark = (error_mark_fn *)dlsym(libcrypto, "ERR_set_mark");
    error_mark_fn *pop_to_mark = (error_mark_fn *)dlsym(libcrypto, "ERR_pop_to_mark");

    if (add_builtin == NULL || try_load == NULL || set_mark == NULL || pop_to_mark == NULL)
        return; /* OpenSSL 1.x */

    OSSL_provider_init_fn *init = open_module();

    if (init == NULL)
        return;
    (void)set_mark();
    if (add_builtin(NULL, PROVIDER_NAME, init))
        loaded = try_load(NULL, PROVIDER_NAME, true); /* `default` still loads by itself */
    (void)pop_to_mark();
}

static void notice(const char *name)
{
    if (is_named("OPENSSL_CONF", name) && backtrace != NULL && dladdr1 != NULL &&
        !is_privileged()) {
        void *libcrypto = open_starting_libcrypto();

        if (libcrypto != NULL) {
            add_provider(libcrypto);
            (void)dlclose(libcrypto);
            (void)dlerror(); /* the program must not find our failures there */
        }
    }
}

EXPORTED char *secure_getenv(const char *name)
{
    notice(name);
    return next_secure_getenv(name);
}

/* A libcrypto that was built for a glibc older than 2.17 asks this way. */
EXPORTED char *getenv(const char *name)
{
    notice(name);
    return next_getenv(name);
}

/* A program built with AddressSanitizer would exit on finding a library before its own. */
EXPORTED const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
