/*
 * Asks libcrypto what it makes of a configuration, for the `fastaes` command. Each answer is three
 * strings, each ended by a null byte: a group, a name and a value.
 *
 *   facts               the CPU's features, and OpenSSL's version and configuration file
 *   settings FILE       every setting, grouped by section, after includes and variables
 *   trial FILE ENTRY    what a program gets that reads the section named by ENTRY
 *   load MODULE         the module's report, or why it does not load
 *
 * A failure is the name "error" in the group "=", which is no name for a section.
 */
#include "kernels/cpu.h"

#include <openssl/conf.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Another provider may wait for ever for its hardware. */
enum { PATIENCE_SECONDS = 60 };

static void answer(const char *group, const char *name, const char *value)
{
    printf("%s%c%s%c%s%c", group, 0, name, 0, value != NULL ? value : "", 0);
}

/* The first error in the queue is the cause, and the rest are its consequences. */
static void answer_error(void)
{
    const char *detail = "";
    const char *reason =
        ERR_reason_error_string(ERR_get_error_all(NULL, NULL, NULL, &detail, NULL));
    char text[1024];

    (void)snprintf(text, sizeof text, "%s%s%s", reason != NULL ? reason : "failed",
                   detail[0] != '\0' ? ": " : "", detail);
    answer("=", "error", text);
    ERR_clear_error();
}

static void report_facts(void)
{
    static const struct {
        cpu_features bit;
        const char *name;
    } features[] = {
        {CPU_AES, "aes"},       {CPU_CLMUL, "clmul"},
        {CPU_SSSE3, "ssse3"},   {CPU_SSE41, "sse4.1"},
        {CPU_AVX, "avx"},       {CPU_AVX2, "avx2"},
        {CPU_VAES, "vaes"},     {CPU_VPCLMUL, "vpclmulqdq"},
        {CPU_AVX512, "avx512"}, {CPU_NEON, "neon"},
        {CPU_SHA3, "sha3"},     {CPU_DIT, "dit"},
    };
    cpu_features cpu = cpu_detect();
    char *config = CONF_get1_default_config_file();

    for (size_t i = 0; i < COUNT(features); i++)
        if ((cpu & features[i].bit) != 0)
            answer("cpu", features[i].name, "");
    answer("openssl", "version", OpenSSL_version(OPENSSL_VERSION_STRING));
    answer("openssl", "config", config);
    answer("openssl", "folder", OPENSSL_info(OPENSSL_INFO_CONFIG_DIR));
    OPENSSL_free(config);
}

static void report_section(const CONF *config, const char *section)
{
    STACK_OF(CONF_VALUE) *settings = NCONF_get_section(config, section);

    for (int i = 0; i < sk_CONF_VALUE_num(settings); i++) {
        const CONF_VALUE *setting = sk_CONF_VALUE_value(settings, i);

        answer(section, setting->name, setting->value);
    }
}

static void report_settings(const char *file)
{
    CONF *config = NCONF_new(NULL);
    long line = 0;

    if (NCONF_load(config, file, &line) > 0) {
        STACK_OF(OPENSSL_CSTRING) *sections = NCONF_get_section_names(config);

        for (int i = 0; i < sk_OPENSSL_CSTRING_num(sections); i++)
            report_section(config, sk_OPENSSL_CSTRING_value(sections, i));
        sk_OPENSSL_CSTRING_free(sections);
    } else {
        answer_error();
    }
    NCONF_free(config);
}

static int report_provider(OSSL_PROVIDER *provider, void *group)
{
    const char *report = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, &report, 0),
                           OSSL_PARAM_END};

    (void)OSSL_PROVIDER_get_params(provider, params);
    answer(group, OSSL_PROVIDER_get0_name(provider), report);
    return 1;
}

/* Answers with the provider that an algorithm comes from, if any does. */
#define REPORT_SOURCE(group, TYPE, name)                                                           \
    do {                                                                                           \
        void *fetched = TYPE##_fetch(NULL, name, NULL);                                            \
        if (fetched != NULL)                                                                       \
            answer(group, name, OSSL_PROVIDER_get0_name(TYPE##_get0_provider(fetched)));           \
        TYPE##_free(fetched);                                                                      \
    } while (0)

static void report_algorithms(void)
{
    static const char *const ciphers[] = {"AES-128-GCM", "AES-192-GCM", "AES-256-GCM",
                                          "AES-128-CTR", "AES-192-CTR", "AES-256-CTR"};

    for (size_t i = 0; i < COUNT(ciphers); i++)
        REPORT_SOURCE("ciphers", EVP_CIPHER, ciphers[i]);

    /* A sample of the rest that sshd and nginx cannot start without. */
    REPORT_SOURCE("others", EVP_CIPHER, "AES-256-CBC");
    REPORT_SOURCE("others", EVP_MD, "SHA2-256");
    REPORT_SOURCE("others", EVP_KEYMGMT, "RSA");
    REPORT_SOURCE("others", EVP_KEYMGMT, "EC");
}

static void report_random(void)
{
    unsigned char bytes[32];

    if (RAND_bytes(bytes, sizeof bytes) > 0 && RAND_priv_bytes(bytes, sizeof bytes) > 0) {
        const EVP_RAND *generator = EVP_RAND_CTX_get0_rand(RAND_get0_primary(NULL));

        answer("random", "provider", OSSL_PROVIDER_get0_name(EVP_RAND_get0_provider(generator)));
    }
}

static void report_trial(const char *file, const char *entry)
{
    if (CONF_modules_load_file(file, entry, CONF_MFLAGS_IGNORE_MISSING_FILE) <= 0)
        answer_error();
    report_algorithms();
    report_random();
    (void)OSSL_PROVIDER_do_all(NULL, report_provider, "providers");
}

static void report_load(const char *module)
{
    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(NULL, module);

    if (provider == NULL) {
        answer_error();
        return;
    }
    report_provider(provider, "providers");
    OSSL_PROVIDER_unload(provider);
}

int main(int argc, char **argv)
{
    alarm(PATIENCE_SECONDS);
    if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_LOAD_CRYPTO_STRINGS, NULL))
        return 1;

    if (argc == 2 && strcmp(argv[1], "facts") == 0) {
        report_facts();
    } else if (argc == 3 && strcmp(argv[1], "settings") == 0) {
        report_settings(argv[2]);
    } else if (argc == 4 && strcmp(argv[1], "trial") == 0) {
        report_trial(argv[2], argv[3]);
    } else if (argc == 3 && strcmp(argv[1], "load") == 0) {
        report_load(argv[2]);
    } else {
        (void)fputs("This program is a helper of the fastaes command.\n", stderr);
        return 2;
    }
    return fflush(stdout) == 0 ? 0 : 1;
}
