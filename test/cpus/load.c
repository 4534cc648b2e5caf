/*
 * Loads fastaes as a program would, prints its buildinfo, and checks each mode against the model.
 * A failed load prints OpenSSL's errors and exits with 1.
 * usage: load [CONFIG]
 */
#include "model.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <string.h>

enum { AAD_BYTES = 21, MAX_BYTES = 9001 };

/* One block or less, a few, and enough for every kernel's widest path. */
static const size_t lengths[] = {7, 83, 700, MAX_BYTES};

/* The start of the plaintext also serves as the key, the IV and the AAD. */
static uint8_t plaintext[MAX_BYTES];

/* Transforms `text` in place. Encryption gives the tag, and decryption checks it. */
static bool pass_message(const struct mode *mode, const EVP_CIPHER *cipher, bool encrypts,
                         uint8_t *text, size_t bytes, block *tag)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int tag_bytes = (int)mode->tag_bytes, written = 0;
    bool succeeded =
        context != NULL &&
        EVP_CipherInit_ex2(context, cipher, plaintext, plaintext, encrypts, NULL) == 1 &&
        EVP_CIPHER_CTX_set_padding(context, 0) == 1 &&
        (tag_bytes == 0 || encrypts ||
         EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, tag_bytes, tag) == 1) &&
        (tag_bytes == 0 || EVP_CipherUpdate(context, NULL, &written, plaintext, AAD_BYTES) == 1) &&
        EVP_CipherUpdate(context, text, &written, text, (int)bytes) == 1 &&
        EVP_CipherFinal_ex(context, text + written, &written) == 1 &&
        (tag_bytes == 0 || !encrypts ||
         EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, tag_bytes, tag) == 1);

    EVP_CIPHER_CTX_free(context);
    return succeeded;
}

static bool message_is_right(const struct mode *mode, size_t aes_key_bytes, size_t bytes)
{
    static uint8_t expected[MAX_BYTES + BLOCK_BYTES], text[MAX_BYTES + BLOCK_BYTES];
    size_t sealed_bytes = mode_sealed_bytes(mode, bytes);
    struct model_message message = {
        plaintext,
        aes_key_bytes,
        mode->tag_bytes,
        {plaintext, plaintext, plaintext, mode->iv_bytes, AAD_BYTES, bytes}};
    block expected_tag = model_seal(mode, &message, expected), tag = {0};
    char name[32];

    (void)snprintf(name, sizeof name, "AES-%zu-%s", 8 * aes_key_bytes, mode->name);
    memcpy(text, plaintext, bytes);

    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, "provider=fastaes");
    bool is_right = cipher != NULL && pass_message(mode, cipher, true, text, bytes, &tag) &&
                    memcmp(text, expected, sealed_bytes) == 0 &&
                    memcmp(tag.bytes, expected_tag.bytes, mode->tag_bytes) == 0 &&
                    pass_message(mode, cipher, false, text, sealed_bytes, &tag) &&
                    memcmp(text, plaintext, bytes) == 0;

    if (cipher != NULL && !is_right)
        printf("%s is wrong on %zu bytes\n", name, bytes);
    EVP_CIPHER_free(cipher);
    return is_right;
}

/* The key sizes take turns, because the model is slow under an emulator. */
static bool mode_is_right(const struct mode *mode)
{
    for (size_t turn = 0; turn < sizeof lengths / sizeof lengths[0]; turn++) {
        size_t bytes = lengths[turn] < mode->min_bytes ? mode->min_bytes : lengths[turn];

        if (mode->wraps && bytes == MAX_BYTES)
            continue; /* it has no wider path, and takes twelve times the AES */
        if (!message_is_right(mode, mode_aes_key_bytes(mode, turn), mode_text_bytes(mode, bytes)))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    bool is_configured = argc == 1 || OSSL_LIB_CTX_load_config(NULL, argv[1]) == 1;
    OSSL_PROVIDER *provider = is_configured ? OSSL_PROVIDER_load(NULL, "fastaes") : NULL;
    char *buildinfo = NULL;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr("buildinfo", (void *)&buildinfo, 0),
                            OSSL_PARAM_END};
    size_t right = 0;

    if (provider == NULL || OSSL_PROVIDER_get_params(provider, request) != 1) {
        ERR_print_errors_fp(stdout);
        return 1;
    }
    for (size_t i = 0; i < MAX_BYTES; i++)
        plaintext[i] = (uint8_t)(i * i % 251);
    printf("%s\n", buildinfo);
    for (enum mode_id mode = 0; mode < MODES; mode++)
        right += mode_is_right(&modes[mode]);
    printf("%s modes are offered and right\n", right == MODES ? "all" : right == 0 ? "no" : "some");
    OSSL_PROVIDER_unload(provider);
    return 0;
}
