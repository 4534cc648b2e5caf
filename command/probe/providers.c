#include "providers.h"

#include "answer.h"

#include <openssl/core_names.h>
#include <openssl/decoder.h>
#include <openssl/encoder.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/store.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { NAME_BYTES = 256 };

/* Defines a function that tells where a fetch with no query leads, or returns NULL. */
#define DEFINE_SOURCE(TYPE)                                                                        \
    static const OSSL_PROVIDER *source_of_##TYPE(const char *name)                                 \
    {                                                                                              \
        void *fetched = TYPE##_fetch(NULL, name, NULL);                                            \
        const OSSL_PROVIDER *source = fetched != NULL ? TYPE##_get0_provider(fetched) : NULL;      \
                                                                                                   \
        TYPE##_free(fetched);                                                                      \
        return source;                                                                             \
    }

DEFINE_SOURCE(EVP_MD)
DEFINE_SOURCE(EVP_CIPHER)
DEFINE_SOURCE(EVP_MAC)
DEFINE_SOURCE(EVP_KDF)
DEFINE_SOURCE(EVP_RAND)
DEFINE_SOURCE(EVP_KEYMGMT)
DEFINE_SOURCE(EVP_KEYEXCH)
DEFINE_SOURCE(EVP_SIGNATURE)
DEFINE_SOURCE(EVP_ASYM_CIPHER)
DEFINE_SOURCE(EVP_KEM)
DEFINE_SOURCE(OSSL_ENCODER)
DEFINE_SOURCE(OSSL_DECODER)
DEFINE_SOURCE(OSSL_STORE_LOADER)

/* Every kind but the managers of EVP_SKEY, which have to move with the ciphers. */
static const struct kind {
    int operation;
    const char *name;
    const OSSL_PROVIDER *(*source_of)(const char *name);
} kinds[] = {
    {OSSL_OP_DIGEST, "digest", source_of_EVP_MD},
    {OSSL_OP_CIPHER, "cipher", source_of_EVP_CIPHER},
    {OSSL_OP_MAC, "MAC", source_of_EVP_MAC},
    {OSSL_OP_KDF, "KDF", source_of_EVP_KDF},
    {OSSL_OP_RAND, "generator", source_of_EVP_RAND},
    {OSSL_OP_KEYMGMT, "key manager", source_of_EVP_KEYMGMT},
    {OSSL_OP_KEYEXCH, "key exchange", source_of_EVP_KEYEXCH},
    {OSSL_OP_SIGNATURE, "signature", source_of_EVP_SIGNATURE},
    {OSSL_OP_ASYM_CIPHER, "public-key cipher", source_of_EVP_ASYM_CIPHER},
    {OSSL_OP_KEM, "KEM", source_of_EVP_KEM},
    {OSSL_OP_ENCODER, "encoder", source_of_OSSL_ENCODER},
    {OSSL_OP_DECODER, "decoder", source_of_OSSL_DECODER},
    {OSSL_OP_STORE, "store", source_of_OSSL_STORE_LOADER},
};

typedef void algorithm_visitor(const void *context, const char *name);

/* Visits each algorithm under the first of its names. */
static void for_each_algorithm(const OSSL_PROVIDER *provider, int operation,
                               algorithm_visitor *visit, const void *context)
{
    int no_cache = 0;
    const OSSL_ALGORITHM *list = OSSL_PROVIDER_query_operation(provider, operation, &no_cache);

    if (list == NULL)
        return;
    for (const OSSL_ALGORITHM *algorithm = list; algorithm->algorithm_names != NULL; algorithm++) {
        const char *names = algorithm->algorithm_names;
        char name[NAME_BYTES];

        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(names, ":"), names);
        visit(context, name);
    }
    OSSL_PROVIDER_unquery_operation(provider, operation, list);
}

static const char *text_parameter(const OSSL_PROVIDER *provider, const char *key)
{
    const char *text = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(key, &text, 0), OSSL_PARAM_END};

    (void)OSSL_PROVIDER_get_params(provider, params);
    return text;
}

/* fastaes is loaded under several names, but always gives the same one for itself. */
static const char *name_of(const OSSL_PROVIDER *provider)
{
    const char *own = text_parameter(provider, OSSL_PROV_PARAM_NAME);

    return own != NULL && strcmp(own, "fastaes") == 0 ? own : OSSL_PROVIDER_get0_name(provider);
}

static void report_served(const void *context, const char *name)
{
    const struct kind *kind = context;
    const OSSL_PROVIDER *source = kind->source_of(name);
    char title[2 * NAME_BYTES];

    (void)snprintf(title, sizeof title, "%s %s", kind->name, name);
    if (source != NULL)
        answer("=served", title, name_of(source));
}

static void report_offered(const void *provider, const char *name)
{
    answer("=offered", name, name_of(provider));
}

static void report_offer(const OSSL_PROVIDER *provider)
{
    answer("=providers", name_of(provider), text_parameter(provider, OSSL_PROV_PARAM_BUILDINFO));
    for_each_algorithm(provider, OSSL_OP_CIPHER, report_offered, provider);
}

static int report_provider(OSSL_PROVIDER *provider, void *context ossl_unused)
{
    report_offer(provider);
    for (size_t i = 0; i < COUNT(kinds); i++)
        for_each_algorithm(provider, kinds[i].operation, report_served, &kinds[i]);
    return 1;
}

void report_providers(void)
{
    (void)OSSL_PROVIDER_do_all(NULL, report_provider, NULL);
}

void report_module(OSSL_PROVIDER *provider)
{
    static const char *const lists[] = {"fastaes-kernels", "fastaes-modes", "fastaes-all-modes"};

    report_offer(provider);
    for (size_t i = 0; i < COUNT(lists); i++)
        answer("=lists", lists[i], text_parameter(provider, lists[i]));
}
