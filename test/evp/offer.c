/* What the setting `modes` makes the provider offer, and say that it offers. */
#include "library.h"
#include "tap.h"

#include <openssl/err.h>
#include <openssl/provider.h>
#include <stdlib.h>
#include <string.h>

#define EVERY_MODE "gcm,ctr,ecb,cbc,cfb,xts,ocb,gcm-siv,wrap"

enum { ALL = (1 << MODES) - 1 };

static unsigned int modes_fetched(const struct library *library)
{
    unsigned int found = 0;

    for (enum mode_id mode = 0; mode < MODES; mode++) {
        char name[32];

        (void)snprintf(name, sizeof name, "AES-256-%s", modes[mode].name);

        EVP_CIPHER *fetched = EVP_CIPHER_fetch(library->context, name, NULL);

        found |= (unsigned int)(fetched != NULL) << mode;
        EVP_CIPHER_free(fetched);
    }
    return found;
}

static void expect_offer(const char *setting, const char *names, unsigned int expected)
{
    setenv("FASTAES_MODES", setting, 1);

    struct library library = library_open("fastaes");

    tap_ok(modes_fetched(&library) == expected &&
               strcmp(library_text(&library, "fastaes-modes"), names) == 0 &&
               strcmp(library_text(&library, "fastaes-all-modes"), EVERY_MODE) == 0,
           "\"%s\" offers %s", setting, names);
    library_close(&library);
}

static void expect_refusal(const char *setting, const char *quoted)
{
    OSSL_LIB_CTX *context = OSSL_LIB_CTX_new();
    const char *detail = "";

    setenv("FASTAES_MODES", setting, 1);
    ERR_clear_error();

    bool is_refused = OSSL_PROVIDER_load(context, "fastaes") == NULL;

    ERR_peek_error_data(&detail, NULL);
    if (!tap_ok(is_refused && strstr(detail, quoted) != NULL && strstr(detail, EVERY_MODE) != NULL,
                "\"%s\" is refused, with the choices", setting))
        tap_note("%s", detail);
    OSSL_LIB_CTX_free(context);
}

static void test_settings(const struct library *library)
{
    static bool is_done;

    (void)library; /* it has chosen a kernel that runs here */
    if (is_done)
        return;
    is_done = true;
    expect_offer("", "gcm,ctr", 1 << MODE_GCM | 1 << MODE_CTR);
    expect_offer("all", EVERY_MODE, ALL);
    expect_offer(" ctr, ALL ", EVERY_MODE, ALL);
    expect_offer("GCM-SIV", "gcm-siv", 1 << MODE_GCM_SIV);
    expect_offer("Xts ,\tcbc,,cbc,", "cbc,xts", 1 << MODE_CBC | 1 << MODE_XTS);
    expect_offer("ocb ecb", "ecb,ocb", 1 << MODE_ECB | 1 << MODE_OCB);
    expect_offer("wrap", "wrap", 15 << MODE_WRAP);
    expect_refusal("gcm,ccm", "\"ccm\"");
    expect_refusal("gc", "\"gc\"");
    expect_refusal("gcm-siv2", "\"gcm-siv2\"");
    expect_refusal("%s%n", "\"%s%n\"");
    expect_refusal(",", "\",\"");
}

int main(void)
{
    for_each_library(test_settings);
    return tap_done();
}
