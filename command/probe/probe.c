/*
 * Asks libcrypto what it makes of a config, for the `fastaes` command.
 *
 *   facts          the CPU's features, and OpenSSL's version and folder
 *   trial ENTRY    every setting of the config on standard input, after includes and variables, and
 *                  what a program gets that starts from the section named by ENTRY
 *   program        what a program gets that finds its own config
 *   load MODULE    what the module offers, or why it does not load
 */
#include "answer.h"
#include "kernels/cpu.h"
#include "providers.h"

#include <openssl/conf.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <string.h>

static void report_facts(void)
{
#define NAMED_FEATURE(constant, bit, name) {constant, name},
    static const struct {
        cpu_features bit;
        const char *name;
    } features[] = {EACH_CPU_FEATURE(NAMED_FEATURE)};
    cpu_features cpu = cpu_detect();

    for (size_t i = 0; i < sizeof features / sizeof features[0]; i++)
        if ((cpu & features[i].bit) != 0)
            answer("=cpu", features[i].name, "");
    answer("=openssl", "version", OpenSSL_version(OPENSSL_VERSION_STRING));
    answer("=openssl", "folder", OPENSSL_info(OPENSSL_INFO_CONFIG_DIR));
}

/* Answers with the error, and returns NULL, if it does not parse. */
static CONF *read_config(void)
{
    CONF *config = NCONF_new(NULL);
    long line = 0;
    int parsed = NCONF_load_fp(config, stdin, &line);

    /* The parser stops at an error, and the command must not wait to write the rest. */
    (void)fclose(stdin);
    if (parsed > 0)
        return config;
    answer_error("parsing");
    NCONF_free(config);
    return NULL;
}

static void report_section(const CONF *config, const char *section)
{
    STACK_OF(CONF_VALUE) *settings = NCONF_get_section(config, section);

    for (int i = 0; i < sk_CONF_VALUE_num(settings); i++) {
        const CONF_VALUE *setting = sk_CONF_VALUE_value(settings, i);

        answer(section, setting->name, setting->value);
    }
}

static void report_settings(const CONF *config)
{
    STACK_OF(OPENSSL_CSTRING) *sections = NCONF_get_section_names(config);

    for (int i = 0; i < sk_OPENSSL_CSTRING_num(sections); i++)
        report_section(config, sk_OPENSSL_CSTRING_value(sections, i));
    sk_OPENSSL_CSTRING_free(sections);
}

/* Random numbers come first, as in a TLS program: the generator's fetches can decide later ones. */
static void report_program(void)
{
    unsigned char bytes[32];

    if (RAND_bytes(bytes, sizeof bytes) > 0 && RAND_priv_bytes(bytes, sizeof bytes) > 0) {
        const EVP_RAND *generator = EVP_RAND_CTX_get0_rand(RAND_get0_primary(NULL));

        answer("=random", "provider", OSSL_PROVIDER_get0_name(EVP_RAND_get0_provider(generator)));
    }
    report_providers();
}

static void report_trial(const char *entry)
{
    CONF *config = read_config();

    if (config != NULL) {
        report_settings(config);
        if (CONF_modules_load(config, entry, 0) <= 0)
            answer_error("loading");
    }
    NCONF_free(config);
    report_program();
}

/* fastaes offers its ciphers only beside `default`. */
static void report_load(const char *module)
{
    OSSL_PROVIDER *beside = OSSL_PROVIDER_load(NULL, "default");
    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(NULL, module);

    if (provider != NULL) {
        report_module(provider);
        OSSL_PROVIDER_unload(provider);
    } else {
        answer_error("loading");
    }
    OSSL_PROVIDER_unload(beside);
}

int main(int argc, char **argv)
{
    int is_program = argc == 2 && strcmp(argv[1], "program") == 0;
    uint64_t config = is_program ? OPENSSL_INIT_LOAD_CONFIG : OPENSSL_INIT_NO_LOAD_CONFIG;

    if (!OPENSSL_init_crypto(config | OPENSSL_INIT_LOAD_CRYPTO_STRINGS, NULL))
        answer_error("loading");
    OPENSSL_load_builtin_modules();

    if (is_program) {
        report_program();
    } else if (argc == 2 && strcmp(argv[1], "facts") == 0) {
        report_facts();
    } else if (argc == 3 && strcmp(argv[1], "trial") == 0) {
        report_trial(argv[2]);
    } else if (argc == 3 && strcmp(argv[1], "load") == 0) {
        report_load(argv[2]);
    } else {
        (void)fputs("This program is a helper of the fastaes command.\n", stderr);
        return 2;
    }
    return fflush(stdout) != 0;
}
