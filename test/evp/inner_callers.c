/* OpenSSL's own users of ECB and CBC, which move to fastaes with those modes. */
#include "preferring.h"

#include "seeded.h"

#include <openssl/cms.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/kdf.h>
#include <openssl/pem.h>
#include <string.h>

enum { TEXT_BYTES = 5000, RESULT_BYTES = 100 };

static uint8_t key[64], text[TEXT_BYTES];
static char password[] = "a password";

/* Each of these computes RESULT_BYTES or fewer, which must be the same with and without fastaes. */
typedef bool computation(OSSL_LIB_CTX *library, uint8_t *result);

static bool cmac(OSSL_LIB_CTX *library, uint8_t *result)
{
    const OSSL_PARAM list[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_CIPHER, "AES-192-CBC", 11),
                               OSSL_PARAM_END};
    EVP_MAC *mac = EVP_MAC_fetch(library, "CMAC", NULL);
    EVP_MAC_CTX *first = EVP_MAC_CTX_new(mac), *copy = NULL;
    size_t length;
    bool works = EVP_MAC_init(first, key, 24, list) && EVP_MAC_update(first, text, 37) &&
                 (copy = EVP_MAC_CTX_dup(first)) != NULL &&
                 EVP_MAC_update(copy, text, TEXT_BYTES) &&
                 EVP_MAC_final(copy, result, &length, 16) && EVP_MAC_init(first, key, 24, NULL) &&
                 EVP_MAC_final(first, result + 16, &length, 16);

    EVP_MAC_CTX_free(copy);
    EVP_MAC_CTX_free(first);
    EVP_MAC_free(mac);
    return works;
}

static bool derive(OSSL_LIB_CTX *library, const char *name, uint8_t *result)
{
    const OSSL_PARAM list[] = {OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_CIPHER, "AES-256-CBC", 11),
                               OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_MAC, "CMAC", 4),
                               OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, key, 32),
                               OSSL_PARAM_octet_string(OSSL_KDF_PARAM_CONSTANT, text, 5),
                               OSSL_PARAM_END};
    EVP_KDF *kdf = EVP_KDF_fetch(library, name, NULL);
    EVP_KDF_CTX *context = EVP_KDF_CTX_new(kdf);
    bool works = EVP_KDF_derive(context, result, 32, list) > 0;

    EVP_KDF_CTX_free(context);
    EVP_KDF_free(kdf);
    return works;
}

static bool kdfs(OSSL_LIB_CTX *library, uint8_t *result)
{
    return derive(library, "KBKDF", result) && derive(library, "KRB5KDF", result + 32);
}

/* The seed is fixed, and the properties make every release take the preferred ECB and CTR. */
static bool drbg(OSSL_LIB_CTX *library, uint8_t *result)
{
    unsigned int strength = 256;
    const OSSL_PARAM seed[] = {OSSL_PARAM_uint(OSSL_RAND_PARAM_STRENGTH, &strength),
                               OSSL_PARAM_octet_string(OSSL_RAND_PARAM_TEST_ENTROPY, text, 64),
                               OSSL_PARAM_octet_string(OSSL_RAND_PARAM_TEST_NONCE, key, 32),
                               OSSL_PARAM_END};
    const OSSL_PARAM list[] = {
        OSSL_PARAM_utf8_string(OSSL_DRBG_PARAM_CIPHER, "AES-256-CTR", 11),
        OSSL_PARAM_utf8_string(OSSL_DRBG_PARAM_PROPERTIES, "?provider=fastaes", 17),
        OSSL_PARAM_END};
    EVP_RAND *fixed = EVP_RAND_fetch(library, "TEST-RAND", NULL);
    EVP_RAND *counter = EVP_RAND_fetch(library, "CTR-DRBG", NULL);
    EVP_RAND_CTX *parent = EVP_RAND_CTX_new(fixed, NULL);
    EVP_RAND_CTX *generator = EVP_RAND_CTX_new(counter, parent);
    bool works = EVP_RAND_instantiate(parent, strength, 0, NULL, 0, seed) &&
                 EVP_RAND_instantiate(generator, strength, 0, key, 7, list) &&
                 EVP_RAND_generate(generator, result, 37, strength, 0, NULL, 0) &&
                 EVP_RAND_generate(generator, result + 37, 63, strength, 0, text, 50);

    EVP_RAND_CTX_free(generator);
    EVP_RAND_CTX_free(parent);
    EVP_RAND_free(counter);
    EVP_RAND_free(fixed);
    return works;
}

/* For each packet: an empty init, and one block with padding on and no final. */
static bool quic_header_masks(OSSL_LIB_CTX *library, uint8_t *result)
{
    EVP_CIPHER *ecb = EVP_CIPHER_fetch(library, "AES-128-ECB", NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool works = EVP_CipherInit_ex(context, ecb, NULL, key, NULL, 1);
    int length;

    for (size_t at = 0; at + 16 <= RESULT_BYTES; at += 16)
        works = works && EVP_CipherInit_ex(context, NULL, NULL, NULL, NULL, 1) &&
                EVP_CipherUpdate(context, result + at, &length, text + at, 16) && length == 16;
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(ecb);
    return works;
}

/* Each of these writes in one library context, and reads in another. */
typedef bool exchange(OSSL_LIB_CTX *writer, OSSL_LIB_CTX *reader, const EVP_CIPHER *cbc, BIO *pipe);

/* The traditional format fetches its cipher in the thread's default context. */
static bool private_keys(OSSL_LIB_CTX *writer, OSSL_LIB_CTX *reader, const EVP_CIPHER *cbc,
                         BIO *pipe)
{
    OSSL_LIB_CTX *usual = OSSL_LIB_CTX_set0_default(writer);
    EVP_PKEY *written = EVP_PKEY_Q_keygen(writer, NULL, "EC", "P-256");
    bool works =
        PEM_write_bio_PrivateKey_traditional(pipe, written, cbc, NULL, 0, NULL, password) &&
        PEM_write_bio_PKCS8PrivateKey(pipe, written, cbc, NULL, 0, NULL, password);

    OSSL_LIB_CTX_set0_default(reader);
    for (size_t format = 0; format < 2; format++) {
        EVP_PKEY *read = PEM_read_bio_PrivateKey_ex(pipe, NULL, NULL, password, reader, NULL);

        works = works && read != NULL && EVP_PKEY_eq(read, written) == 1;
        EVP_PKEY_free(read);
    }
    EVP_PKEY_free(written);
    OSSL_LIB_CTX_set0_default(usual);
    return works;
}

/* Unwrapping the key feeds blocks out of order, and rewinds by an empty init. */
static bool cms_with_password(OSSL_LIB_CTX *writer, OSSL_LIB_CTX *reader, const EVP_CIPHER *cbc,
                              BIO *pipe)
{
    OSSL_LIB_CTX *usual = OSSL_LIB_CTX_set0_default(writer);
    BIO *in = BIO_new_mem_buf(text, TEXT_BYTES), *out = BIO_new(BIO_s_mem());
    CMS_ContentInfo *sealed = CMS_encrypt(NULL, in, cbc, CMS_PARTIAL | CMS_BINARY);
    bool works = CMS_add0_recipient_password(sealed, -1, NID_undef, NID_undef,
                                             (uint8_t *)OPENSSL_strdup(password), -1, NULL) &&
                 CMS_final(sealed, in, NULL, CMS_BINARY) && i2d_CMS_bio(pipe, sealed);

    OSSL_LIB_CTX_set0_default(reader);

    CMS_ContentInfo *read = d2i_CMS_bio(pipe, NULL);
    char *opened;

    works = works && read != NULL && CMS_decrypt_set1_password(read, (uint8_t *)password, -1) &&
            CMS_decrypt(read, NULL, NULL, NULL, out, CMS_BINARY) &&
            BIO_get_mem_data(out, &opened) == TEXT_BYTES && memcmp(opened, text, TEXT_BYTES) == 0;
    CMS_ContentInfo_free(read);
    CMS_ContentInfo_free(sealed);
    BIO_free(out);
    BIO_free(in);
    OSSL_LIB_CTX_set0_default(usual);
    return works;
}

static bool agrees(computation *compute, OSSL_LIB_CTX *ours, OSSL_LIB_CTX *theirs)
{
    uint8_t results[2][RESULT_BYTES] = {0};

    return compute(ours, results[0]) && compute(theirs, results[1]) &&
           memcmp(results[0], results[1], RESULT_BYTES) == 0;
}

static bool is_read_back(exchange *pass, OSSL_LIB_CTX *writer, OSSL_LIB_CTX *reader)
{
    EVP_CIPHER *cbc = EVP_CIPHER_fetch(writer, "AES-256-CBC", NULL);
    BIO *pipe = BIO_new(BIO_s_mem());
    bool works = pass(writer, reader, cbc, pipe);

    BIO_free(pipe);
    EVP_CIPHER_free(cbc);
    return works;
}

static void report(bool works, const struct library *library, const char *name)
{
    if (!tap_ok(works, "%s: %s", library->label, name))
        ERR_print_errors_fp(stderr);
    ERR_clear_error();
}

static void test_library(const struct library *library)
{
    struct preferring with = preferring_open();
    struct library without = library_open("default");
    OSSL_LIB_CTX *ours = with.library.context, *theirs = without.context;

    report(agrees(cmac, ours, theirs), library, "CMAC");
    report(agrees(kdfs, ours, theirs), library, "KBKDF and KRB5KDF");
    report(agrees(drbg, ours, theirs), library, "CTR-DRBG");
    report(agrees(quic_header_masks, ours, theirs), library, "QUIC's header protection");
    report(is_read_back(private_keys, ours, theirs) && is_read_back(private_keys, theirs, ours),
           library, "PEM and PKCS #8");
    report(is_read_back(cms_with_password, ours, theirs) &&
               is_read_back(cms_with_password, theirs, ours),
           library, "CMS with a password");
    library_close(&without);
    preferring_close(&with);
}

int main(void)
{
    uint64_t seed = 1;

    seeded_fill(&seed, key, sizeof key);
    seeded_fill(&seed, text, sizeof text);
    for_each_library(test_library);
    return tap_done();
}
