/* A library context as `fastaes enable` sets one up: both providers, with fastaes preferred. */
#ifndef FASTAES_TEST_PREFERRING_H
#define FASTAES_TEST_PREFERRING_H

#include "library.h"
#include "tap.h"

#include <openssl/provider.h>

struct preferring {
    struct library library;
    OSSL_PROVIDER *fall_back;
};

static inline struct preferring preferring_open(void)
{
    struct preferring opened = {.library = library_open("fastaes")};

    opened.fall_back = OSSL_PROVIDER_load(opened.library.context, "default");
    if (opened.fall_back == NULL ||
        !EVP_set_default_properties(opened.library.context, "?provider=fastaes"))
        tap_bail_out("cannot prefer fastaes to the default provider");
    /* This bails out unless a fetch with no query now goes to fastaes. */
    EVP_CIPHER_free(library_fetch(&opened.library, "CBC", 32));
    return opened;
}

static inline void preferring_close(struct preferring *opened)
{
    OSSL_PROVIDER_unload(opened->fall_back);
    library_close(&opened->library);
}

#endif
