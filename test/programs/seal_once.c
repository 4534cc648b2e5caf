/*
 * Loads a config, seals a message under a random IV with the AES-256-GCM that it prefers, and opens
 * it with the default provider. Prints who sealed it, with that provider's build info.
 * usage: seal_once CONFIG
 */
#include <openssl/conf.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

enum { TEXT_BYTES = 2001 };

static const unsigned char key[32] = "thirty-two bytes of key material";
static const unsigned char plaintext[TEXT_BYTES] = "The rest of this message is zeros.";
static unsigned char text[TEXT_BYTES], iv[12], tag[16];

/* As in TLS 1.2, the cipher chooses the IV's last 8 bytes. */
static bool seal(EVP_CIPHER_CTX *context, const EVP_CIPHER *cipher)
{
    int written;

    return EVP_EncryptInit_ex2(context, cipher, key, NULL, NULL) &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IV_FIXED, 4, iv) > 0 &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_IV_GEN, sizeof iv, iv) > 0 &&
           EVP_EncryptUpdate(context, text, &written, plaintext, TEXT_BYTES) &&
           EVP_EncryptFinal_ex(context, text, &written) &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, sizeof tag, tag) > 0;
}

static bool opens(EVP_CIPHER_CTX *context, const EVP_CIPHER *cipher)
{
    int written;

    return EVP_DecryptInit_ex2(context, cipher, key, iv, NULL) &&
           EVP_DecryptUpdate(context, text, &written, text, TEXT_BYTES) &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, sizeof tag, tag) > 0 &&
           EVP_DecryptFinal_ex(context, text, &written) && memcmp(text, plaintext, TEXT_BYTES) == 0;
}

static bool report(const OSSL_PROVIDER *provider)
{
    const char *info = NULL;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr("buildinfo", &info, 0), OSSL_PARAM_END};

    return OSSL_PROVIDER_get_params(provider, request) &&
           printf("%s %s%s\n", OSSL_PROVIDER_get0_name(provider), info,
                  getauxval(AT_SECURE) ? " (privileged)" : "") > 0;
}

int main(int count, char **arguments)
{
    bool has_config = count == 2 && OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL) &&
                      CONF_modules_load_file(arguments[1], NULL, 0) > 0;
    EVP_CIPHER *preferred = EVP_CIPHER_fetch(NULL, "AES-256-GCM", NULL);
    EVP_CIPHER *standard = EVP_CIPHER_fetch(NULL, "AES-256-GCM", "provider=default");
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool succeeded = has_config && seal(context, preferred) && opens(context, standard) &&
                     report(EVP_CIPHER_get0_provider(preferred));

    ERR_print_errors_fp(stderr);
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(standard);
    EVP_CIPHER_free(preferred);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
