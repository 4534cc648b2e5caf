#include "library.h"

#include "tap.h"

#include <openssl/err.h>
#include <openssl/provider.h>
#include <stdlib.h>
#include <string.h>

struct library library_open(const char *provider_name)
{
    struct library library = {.context = OSSL_LIB_CTX_new(), .label = provider_name};

    if (library.context != NULL)
        library.provider = OSSL_PROVIDER_load(library.context, provider_name);
    if (library.provider == NULL) {
        ERR_print_errors_fp(stderr);
        tap_bail_out("cannot load the provider %s", provider_name);
    }
    return library;
}

EVP_CIPHER *library_fetch(const struct library *library, const char *mode, size_t key_bytes)
{
    char name[32];

    (void)snprintf(name, sizeof name, "AES-%zu-%s", 8 * key_bytes, mode);

    EVP_CIPHER *fetched = EVP_CIPHER_fetch(library->context, name, NULL);

    if (fetched == NULL || EVP_CIPHER_get0_provider(fetched) != library->provider)
        tap_bail_out("%s does not offer %s", library->label, name);
    return fetched;
}

bool default_has_mode(enum mode_id mode)
{
    return mode != MODE_GCM_SIV || openssl_release() >= 302;
}

void library_close(struct library *library)
{
    OSSL_PROVIDER_unload(library->provider);
    OSSL_LIB_CTX_free(library->context);
}

const char *library_text(const struct library *library, const char *key)
{
    char *text = NULL;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr(key, &text, 0), OSSL_PARAM_END};

    return OSSL_PROVIDER_get_params(library->provider, request) && text != NULL ? text : "";
}

static void (*visit_library)(const struct library *);

static void visit_kernel(const struct kernel_case *each)
{
    char choice[96];

    if (!each->can_be_forced)
        return;
    setenv("FASTAES_MODES", "all", 1);
    setenv("FASTAES_KERNEL", each->kernel_setting, 1);
    setenv("FASTAES_GHASH", each->ghash_setting, 1);
    (void)snprintf(choice, sizeof choice, "kernel=%s ghash=%s", each->kernel.name,
                   each->kernel.ghash->name);

    struct library library = library_open("fastaes");
    const char *report = library_text(&library, "buildinfo");

    library.kernel = &each->kernel;
    library.label = each->label;
    if (strstr(report, choice) != NULL)
        visit_library(&library);
    else
        tap_ok(false, "asked for %s, but got %s", choice, report);
    library_close(&library);
}

void for_each_library(void (*visit)(const struct library *))
{
    visit_library = visit;
    for_each_kernel(visit_kernel);
}

void with_default_library(void (*visit)(const struct library *))
{
    struct library library = library_open("default");

    visit(&library);
    library_close(&library);
}

unsigned int openssl_release(void)
{
    return 100 * OPENSSL_version_major() + OPENSSL_version_minor();
}

bool is_early_3_0(void)
{
    return openssl_release() == 300 && OPENSSL_version_patch() < 14;
}

/* Whether an update works on the default provider after a key, an IV and then this setting. */
static bool default_takes(const char *mode, const char *key, unsigned int value)
{
    static const uint8_t zeros[16];
    struct library library = library_open("default");
    EVP_CIPHER *fetched = library_fetch(&library, mode, sizeof zeros);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    OSSL_PARAM setting[] = {OSSL_PARAM_uint(key, &value), OSSL_PARAM_END};
    uint8_t out;
    int length;

    if (context == NULL || !EVP_EncryptInit_ex2(context, fetched, zeros, zeros, NULL))
        tap_bail_out("cannot set up the default provider's %s", mode);
    ERR_set_mark();

    bool is_taken = EVP_CIPHER_CTX_set_params(context, setting) &&
                    EVP_EncryptUpdate(context, &out, &length, zeros, 1);

    ERR_pop_to_mark();
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(fetched);
    library_close(&library);
    return is_taken;
}

bool default_takes_any_num(void)
{
    static int answer = -1;

    if (answer < 0)
        answer = default_takes("CTR", "num", 5);
    return answer;
}

bool default_keeps_a_resized_iv(void)
{
    return default_takes("GCM", "ivlen", 8);
}
