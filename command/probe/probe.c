/*
 * Asks libcrypto what it makes of a configuration, for the `fastaes` command. The configuration
 * comes on standard input, so that no question needs room on a disk.
 *
 *   facts          the CPU's features, and OpenSSL's version and configuration file
 *   settings       every setting, grouped by section, after includes and variables
 *   trial ENTRY    what a program gets that reads the section named by ENTRY
 *   load MODULE    what the module offers, or why it does not load
 */
#include "answer.h"
#include "kernels/cpu.h"
#include "providers.h"

#include <openssl/conf.h>
#include <openssl/rand.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void report_facts(void)
{
#define NAMED_FEATURE(constant, bit, name) {constant, name},
    static const struct {
        cpu_features bit;
        const char *name;
    } features[] = {EACH_CPU_FEATURE(NAMED_FEATURE)};
    cpu_features cpu = cpu_detect();
    char *config = CONF_get1_default_config_file();

    for (size_t i = 0; i < sizeof features / sizeof features[0]; i++)
        if ((cpu & features[i].bit) != 0)
            answer("cpu", features[i].name, "");
    answer("openssl", "version", OpenSSL_version(OPENSSL_VERSION_STRING));
    answer("openssl", "config", config);
    answer("openssl", "folder", OPENSSL_info(OPENSSL_INFO_CONFIG_DIR));
    OPENSSL_free(config);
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
    answer_error();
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

static void report_settings(void)
{
    CONF *config = read_config();

    if (config == NULL)
        return;

    STACK_OF(OPENSSL_CSTRING) *sections = NCONF_get_section_names(config);

    for (int i = 0; i < sk_OPENSSL_CSTRING_num(sections); i++)
        report_section(config, sk_OPENSSL_CSTRING_value(sections, i));
    sk_OPENSSL_CSTRING_free(sections);
    NCONF_free(config);
}

static void report_random(void)
{
    unsigned char bytes[32];

    if (RAND_bytes(bytes, sizeof bytes) > 0 && RAND_priv_bytes(bytes, sizeof bytes) > 0) {
        const EVP_RAND *generator = EVP_RAND_CTX_get0_rand(RAND_get0_primary(NULL));

        answer("random", "provider", OSSL_PROVIDER_get0_name(EVP_RAND_get0_provider(generator)));
    }
}

/* The random generator is all that gives a cipher a key here. */
static void report_trial(const char *entry)
{
    CONF *config = read_config();

    if (config != NULL && CONF_modules_load(config, entry, 0) <= 0)
        answer_error();
    NCONF_free(config);
    report_providers();
    report_random();
}

static void report_load(const char *module)
{
    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(NULL, module);

    if (provider == NULL) {
        answer_error();
        return;
    }
    report_module(provider);
    OSSL_PROVIDER_unload(provider);
}

/* The command reads the module's record of use from this process, and then closes the pipe. */
static void await_hang_up(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};

    (void)poll(&output, 1, -1);
}

int main(int argc, char **argv)
{
    if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_LOAD_CRYPTO_STRINGS, NULL))
        return 1;
    OPENSSL_load_builtin_modules();

    if (argc == 2 && strcmp(argv[1], "facts") == 0) {
        report_facts();
    } else if (argc == 2 && strcmp(argv[1], "settings") == 0) {
        report_settings();
    } else if (argc == 3 && strcmp(argv[1], "trial") == 0) {
        report_trial(argv[2]);
    } else if (argc == 3 && strcmp(argv[1], "load") == 0) {
        report_load(argv[2]);
    } else {
        (void)fputs("This program is a helper of the fastaes command.\n", stderr);
        return 2;
    }
    answer("=", "end", "");
    if (fflush(stdout) != 0)
        return 1;
    await_hang_up();
    return 0;
}
