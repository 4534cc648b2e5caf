/*
 * Loads fastaes as a program would, prints its buildinfo, and checks its GCM and CTR
 * against the reference. A failed load prints OpenSSL's errors and exits with 1.
 * usage: load [CONFIG]
 */
#include "reference.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { IV_BYTES = 12, AAD_BYTES = 21, MAX_BYTES = 9001 };

/* One block or less, a few, and enough for every kernel's widest path. */
static const size_t lengths[] = {7, 83, 700, MAX_BYTES};

/* The start of the plaintext also serves as the key, the IV and the AAD. */
static uint8_t plaintext[MAX_BYTES];

static bool update(EVP_CIPHER_CTX *context, uint8_t *out, const uint8_t *in, size_t bytes)
{
    int written = 0;

    return EVP_CipherUpdate(context, out, &written, in, (int)bytes) == 1;
}

static bool ctr_agrees(EVP_CIPHER_CTX *context, const struct reference_key *key, size_t bytes)
{
    static uint8_t expected[MAX_BYTES], got[MAX_BYTES];
    block counter;

    memcpy(counter.bytes, plaintext, sizeof counter);
    reference_ctr(key, &counter, sizeof counter, plaintext, expected, bytes);
    return EVP_EncryptInit_ex2(context, NULL, plaintext, plaintext, NULL) == 1 &&
           update(context, got, plaintext, bytes) && memcmp(got, expected, bytes) == 0;
}

static bool gcm_agrees(EVP_CIPHER_CTX *context, const struct reference_key *key, size_t bytes)
{
    static uint8_t expected[MAX_BYTES], got[MAX_BYTES];
    struct reference_message message = {plaintext, plaintext, plaintext,
                                        IV_BYTES,  AAD_BYTES, bytes};
    block expected_tag = reference_gcm_seal(key, &message, expected);
    block tag;
    int written = 0;

    return EVP_EncryptInit_ex2(context, NULL, plaintext, plaintext, NULL) == 1 &&
           update(context, NULL, plaintext, AAD_BYTES) && update(context, got, plaintext, bytes) &&
           EVP_EncryptFinal_ex(context, got, &written) == 1 &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, sizeof tag, &tag) == 1 &&
           memcmp(got, expected, bytes) == 0 &&
           memcmp(tag.bytes, expected_tag.bytes, sizeof tag) == 0 &&
           EVP_DecryptInit_ex2(context, NULL, NULL, plaintext, NULL) == 1 &&
           update(context, NULL, plaintext, AAD_BYTES) && update(context, got, got, bytes) &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, sizeof tag, &tag) == 1 &&
           EVP_DecryptFinal_ex(context, got, &written) == 1 && memcmp(got, plaintext, bytes) == 0;
}

static void check_cipher(EVP_CIPHER *cipher, void *right_ciphers)
{
    bool is_gcm = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_GCM_MODE;

    if (strcmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)), "fastaes") != 0 ||
        (!is_gcm && EVP_CIPHER_get_mode(cipher) != EVP_CIPH_CTR_MODE))
        return;

    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool is_right = context != NULL && EVP_EncryptInit_ex2(context, cipher, NULL, NULL, NULL) == 1;
    struct reference_key key;

    reference_expand_key(&key, plaintext, (size_t)EVP_CIPHER_get_key_length(cipher));
    for (size_t i = 0; is_right && i < sizeof lengths / sizeof lengths[0]; i++)
        is_right = (is_gcm ? gcm_agrees : ctr_agrees)(context, &key, lengths[i]);
    if (is_right)
        ++*(int *)right_ciphers;
    else
        printf("%s is wrong\n", EVP_CIPHER_get0_name(cipher));
    EVP_CIPHER_CTX_free(context);
}

int main(int argc, char **argv)
{
    bool is_configured = argc == 1 || OSSL_LIB_CTX_load_config(NULL, argv[1]) == 1;
    OSSL_PROVIDER *provider = is_configured ? OSSL_PROVIDER_load(NULL, "fastaes") : NULL;
    char *buildinfo = NULL;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr("buildinfo", (void *)&buildinfo, 0),
                            OSSL_PARAM_END};
    int right_ciphers = 0;

    if (provider == NULL || OSSL_PROVIDER_get_params(provider, request) != 1) {
        ERR_print_errors_fp(stdout);
        return 1;
    }
    for (size_t i = 0; i < MAX_BYTES; i++)
        plaintext[i] = (uint8_t)(i * i % 251);
    printf("%s\n", buildinfo);
    EVP_CIPHER_do_all_provided(NULL, check_cipher, &right_ciphers);
    printf("%d ciphers are right\n", right_ciphers);
    OSSL_PROVIDER_unload(provider);
    return 0;
}
