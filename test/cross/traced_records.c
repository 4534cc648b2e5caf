/*
 * Under tracer.c: for each case, traces one record through EVP, with the calls that TLS 1.3 makes.
 * The context is keyed, and has seen such a record before. It prints OpenSSL's release.
 * usage: traced-records PROVIDER [CIPHER encrypt|decrypt BYTES]...
 */
#include "marker.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 16384, HEADER_BYTES = 5, TAG_BYTES = 16 };

/* XTS takes two keys, which must differ. */
static const unsigned char key[64] = {1}, iv[16] = {2}, header[HEADER_BYTES] = {3};
static unsigned char plaintext[MAX_BYTES], ciphertext[MAX_BYTES], tag[TAG_BYTES];

static bool process(EVP_CIPHER_CTX *context, bool has_tag, bool encrypts, int bytes)
{
    unsigned char *in = encrypts ? plaintext : ciphertext;
    unsigned char *out = encrypts ? ciphertext : plaintext;
    int written = 0;

    if (EVP_CipherInit_ex(context, NULL, NULL, NULL, iv, encrypts) != 1)
        return false;
    if (!has_tag)
        return EVP_CipherUpdate(context, out, &written, in, bytes) == 1;
    return (encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, tag) == 1) &&
           EVP_CipherUpdate(context, NULL, &written, header, HEADER_BYTES) == 1 &&
           EVP_CipherUpdate(context, out, &written, in, bytes) == 1 &&
           EVP_CipherFinal_ex(context, out + written, &written) == 1 &&
           (!encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, tag) == 1);
}

static bool trace_record(const EVP_CIPHER *cipher, bool encrypts, int bytes)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool has_tag = (EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
    bool is_padded = !has_tag && EVP_CIPHER_get_block_size(cipher) > 1;
    bool works = context != NULL && EVP_EncryptInit_ex(context, cipher, NULL, key, NULL) == 1 &&
                 (!is_padded || EVP_CIPHER_CTX_set_padding(context, 0) == 1) &&
                 process(context, has_tag, true, bytes) &&
                 EVP_CipherInit_ex(context, NULL, NULL, key, NULL, encrypts) == 1 &&
                 process(context, has_tag, encrypts, bytes);

    start_tracing();
    works = works && process(context, has_tag, encrypts, bytes);
    stop_tracing();
    EVP_CIPHER_CTX_free(context);
    return works;
}

int main(int argc, char **argv)
{
    /* With one provider loaded, no other can serve the ciphers. */
    bool works = argc % 3 == 2 && OSSL_PROVIDER_load(NULL, argv[1]) != NULL;

    (void)puts(OpenSSL_version(OPENSSL_VERSION_STRING));
    for (int i = 2; works && i < argc; i += 3) {
        EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, argv[i], NULL);
        unsigned long bytes = strtoul(argv[i + 2], NULL, 10);

        works = cipher != NULL && bytes <= MAX_BYTES &&
                trace_record(cipher, strcmp(argv[i + 1], "encrypt") == 0, (int)bytes);
        EVP_CIPHER_free(cipher);
    }
    if (!works)
        (void)fputs("traced-records: bad arguments, or a cipher failed\n", stderr);
    return works ? 0 : 1;
}
