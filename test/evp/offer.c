/* What the setting `modes` makes the provider offer, and say that it offers. */
#include "library.h"
#include "tap.h"

#include <ctype.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <stdlib.h>
#include <string.h>

enum { ALL = (1 << MODES) - 1 };

/* The tests' own list, as the setting spells it. */
static char every_mode[16 * MODES];

static void list_every_mode(void)
{
    char *end = every_mode;

    for (const struct mode *mode = modes; mode < modes + MODES; mode++)
        if (!mode->wraps || mode == &modes[MODE_WRAP])
            end += sprintf(end, mode == modes ? "%s" : ",%s", mode->name);
    for (char *letter = every_mode; letter != end; letter++)
        *letter = (char)tolower(*letter);
}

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
               strcmp(library_text(&library, "fastaes-all-modes"), every_mode) == 0,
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
    if (!tap_ok(is_refused && strstr(detail, quoted) != NULL && strstr(detail, every_mode) != NULL,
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
    expect_offer("all", every_mode, ALL);
    expect_offer(" ctr, ALL ", every_mode, ALL);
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
    list_every_mode();
    for_each_library(test_settings);
    return tap_done();
}
