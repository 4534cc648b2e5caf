/*
 * Prints what a TLS program gets from the config, as lines of NAME=VALUE. Each argument is a choice
 * of the program's own:
 *
 *   properties=QUERY   default properties, set before the config is loaded
 *   generator=QUERY    the query for the random generator's cipher, likewise
 *   fetch=QUERY        the query with which it fetches ciphers
 */
#include <openssl/conf.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <string.h>

static const char *choice(char **arguments, const char *prefix)
{
    for (; *arguments != NULL; arguments++)
        if (strncmp(*arguments, prefix, strlen(prefix)) == 0)
            return *arguments + strlen(prefix);
    return NULL;
}

static void print_digest(const char *name)
{
    EVP_MD *digest = EVP_MD_fetch(NULL, name, NULL);

    printf("%s=%s\n", name,
           digest != NULL ? OSSL_PROVIDER_get0_name(EVP_MD_get0_provider(digest)) : "none");
    EVP_MD_free(digest);
}

static void print_cipher(const char *name, const char *query)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, query);

    printf("%s=%s\n", name,
           cipher != NULL ? OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)) : "none");
    EVP_CIPHER_free(cipher);
}

int main(int argc ossl_unused, char **argv)
{
    static const char *const digests[] = {"MD5", "MD4", "RIPEMD-160", "SHA2-256"};
    static const char *const ciphers[] = {"ChaCha20",    "RC4",         "AES-192-GCM",
                                          "AES-256-GCM", "AES-256-CTR", "AES-256-ECB"};
    const char *properties = choice(argv, "properties=");
    const char *generator = choice(argv, "generator=");
    unsigned char byte;

    if (generator != NULL && !RAND_set_DRBG_type(NULL, "CTR-DRBG", generator, "AES-256-CTR", NULL))
        return 1;
    if (properties != NULL && (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL) ||
                               !EVP_set_default_properties(NULL, properties) ||
                               CONF_modules_load_file(NULL, NULL, 0) <= 0))
        return 1;

    SSL_CTX *context = SSL_CTX_new(TLS_server_method());

    printf("suites=%d\n", context != NULL ? sk_SSL_CIPHER_num(SSL_CTX_get_ciphers(context)) : 0);
    printf("fips=%d\n", EVP_default_properties_is_fips_enabled(NULL));
    printf("random=%d\n", RAND_bytes(&byte, 1) > 0);
    for (size_t i = 0; i < sizeof digests / sizeof digests[0]; i++)
        print_digest(digests[i]);
    for (size_t i = 0; i < sizeof ciphers / sizeof ciphers[0]; i++)
        print_cipher(ciphers[i], choice(argv, "fetch="));
    SSL_CTX_free(context);
    return 0;
}
