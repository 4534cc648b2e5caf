#include "libcrypto.h"

#include "fatal.h"

#include <dlfcn.h>
#include <stdio.h>

struct libcrypto libcrypto;

static void *find(void *library, const char *name)
{
    void *function = dlsym(library, name);

    if (function == NULL)
        fatal("this libcrypto lacks %s; OpenSSL 3.0 or later is needed", name);
    return function;
}

void libcrypto_open(const char *path)
{
    const char *system_library = "libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION);
    void *library = dlopen(path != NULL ? path : system_library, RTLD_NOW);

    if (library == NULL)
        fatal("cannot open libcrypto: %s", dlerror());
#define FIND(name) libcrypto.name = (__typeof__(name) *)find(library, #name);
    LIBCRYPTO_FUNCTIONS(FIND)
#undef FIND
    libcrypto.OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
}

const char *libcrypto_take_error(void)
{
    static char first[512];
    const char *details;
    int flags;

    first[0] = '\0';
    while (libcrypto.ERR_get_error_all(NULL, NULL, NULL, &details, &flags) != 0)
        if (first[0] == '\0' && (flags & ERR_TXT_STRING) != 0)
            (void)snprintf(first, sizeof first, "%s", details);
    return first;
}
