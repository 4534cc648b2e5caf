/* Finds the functions that a caller would have reached, had this library not been preloaded. */
#ifndef FASTAES_PROFILE_ORIGINALS_H
#define FASTAES_PROFILE_ORIGINALS_H

#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>

/* Those that wrappers.c stands in for, then those that tell which cipher a context runs. */
/* clang-format off */
#define EACH_ORIGINAL(X)                                                                           \
    X(EVP_EncryptInit)     X(EVP_DecryptInit)     X(EVP_CipherInit)                                \
    X(EVP_EncryptInit_ex)  X(EVP_DecryptInit_ex)  X(EVP_CipherInit_ex)                             \
    X(EVP_EncryptInit_ex2) X(EVP_DecryptInit_ex2) X(EVP_CipherInit_ex2)                            \
    X(EVP_EncryptUpdate)   X(EVP_DecryptUpdate)   X(EVP_CipherUpdate)                              \
    X(EVP_EncryptFinal)    X(EVP_DecryptFinal)    X(EVP_CipherFinal)                               \
    X(EVP_EncryptFinal_ex) X(EVP_DecryptFinal_ex) X(EVP_CipherFinal_ex)                            \
    X(EVP_Cipher)          X(EVP_CIPHER_CTX_ctrl)                                                  \
    X(EVP_CIPHER_CTX_free) X(EVP_CIPHER_CTX_reset)                                                 \
    X(EVP_RAND_instantiate) X(EVP_RAND_generate)  X(EVP_RAND_reseed)                               \
                                                                                                   \
    X(EVP_CIPHER_CTX_get0_cipher) X(EVP_CIPHER_CTX_is_encrypting)                                  \
    X(EVP_CIPHER_get0_name) X(EVP_CIPHER_get0_provider) X(OSSL_PROVIDER_get0_name)              \
    X(OpenSSL_version)
/* clang-format on */

/* A function that the library lacks is one that returns 0 here. */
struct originals {
#define DECLARE_ORIGINAL(name) __typeof__(name) *(name);
    EACH_ORIGINAL(DECLARE_ORIGINAL)
#undef DECLARE_ORIGINAL
};

/* Returns whether the program itself was linked with OpenSSL 3 or later. */
bool originals_prepare(void);

/* Takes a return address, and the release of OpenSSL that the call was meant for. Never returns
 * NULL. */
const struct originals *originals_for(const void *caller, unsigned major);

#endif
