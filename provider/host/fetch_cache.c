/*
 * The generator fetches its two ciphers from `default` alone. If it is the first to fetch a cipher,
 * some releases then remember only that provider's, and fastaes loses them for good. OpenSSL asks
 * every provider for generators just before, so an ordinary fetch at that moment comes first.
 */
#include "fetch_cache.h"

#include <dlfcn.h>

/* These are NULL in a static program. */
#pragma weak dladdr
#pragma weak dlclose
#pragma weak dlopen
#pragma weak dlsym

typedef void any_function(void);

/* ISO C has no cast between the two kinds of pointer. */
union address {
    void *data;
    any_function *function;
};

static any_function *function_in(void *library, const char *name)
{
    return (union address){.data = dlsym(library, name)}.function;
}

/* A process can have several libcryptos, some of them private. Ours is where the upcalls are. */
void fetch_cache_find_host(struct provider *provider)
{
    const struct upcalls *core = &provider->core;
    union address upcall = {.function = (any_function *)core->allocate};
    Dl_info place;

    if (core->get_library_context == NULL || core->set_error_mark == NULL ||
        core->pop_error_to_mark == NULL || dladdr == NULL || !dladdr(upcall.data, &place))
        return;

    void *library = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);

    if (library == NULL)
        library = dlopen(NULL, RTLD_LAZY); /* it is part of the program, as in Node */
    if (library == NULL)
        return;
    if (function_in(library, "CRYPTO_malloc") == upcall.function) {
        provider->host.fetch_cipher = (fetch_cipher_fn *)function_in(library, "EVP_CIPHER_fetch");
        provider->host.free_cipher = (free_cipher_fn *)function_in(library, "EVP_CIPHER_free");
    }
    dlclose(library);
}

void fetch_cache_prime(const struct provider *provider)
{
    const struct host_functions *host = &provider->host;

    if (host->fetch_cipher == NULL || host->free_cipher == NULL)
        return;

    OSSL_LIB_CTX *context = (OSSL_LIB_CTX *)provider->core.get_library_context(provider->handle);

    (void)provider->core.set_error_mark(provider->handle);
    host->free_cipher(host->fetch_cipher(context, "AES-256-CTR", NULL));
    host->free_cipher(host->fetch_cipher(context, "AES-256-ECB", NULL));
    (void)provider->core.pop_error_to_mark(provider->handle);
}
