/* libcrypto is opened at run time, so that one program can compare with any release of it. */
#ifndef FASTAES_BENCH_LIBCRYPTO_H
#define FASTAES_BENCH_LIBCRYPTO_H

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#define LIBCRYPTO_FUNCTIONS(X)                                                                     \
    X(ERR_get_error_all)                                                                           \
    X(EVP_CIPHER_CTX_ctrl)                                                                         \
    X(EVP_CIPHER_CTX_free)                                                                         \
    X(EVP_CIPHER_CTX_new)                                                                          \
    X(EVP_CIPHER_CTX_set_padding)                                                                  \
    X(EVP_CIPHER_fetch)                                                                            \
    X(EVP_CIPHER_free)                                                                             \
    X(EVP_CIPHER_get_block_size)                                                                   \
    X(EVP_CIPHER_get_flags)                                                                        \
    X(EVP_CIPHER_get_iv_length)                                                                    \
    X(EVP_CIPHER_is_a)                                                                             \
    X(EVP_Cipher)                                                                                  \
    X(EVP_CipherInit_ex)                                                                           \
    X(EVP_DecryptFinal_ex)                                                                         \
    X(EVP_DecryptUpdate)                                                                           \
    X(EVP_EncryptFinal_ex)                                                                         \
    X(EVP_EncryptUpdate)                                                                           \
    X(OPENSSL_init_crypto)                                                                         \
    X(OSSL_LIB_CTX_free)                                                                           \
    X(OSSL_LIB_CTX_new)                                                                            \
    X(OSSL_PARAM_locate)                                                                           \
    X(OSSL_PARAM_set_size_t)                                                                       \
    X(OSSL_PROVIDER_add_builtin)                                                                   \
    X(OSSL_PROVIDER_get_params)                                                                    \
    X(OSSL_PROVIDER_load)                                                                          \
    X(OSSL_PROVIDER_query_operation)                                                               \
    X(OSSL_PROVIDER_unload)                                                                        \
    X(OSSL_PROVIDER_unquery_operation)                                                             \
    X(OpenSSL_version)

#define DECLARE_POINTER(name) __typeof__(name) *(name);
extern struct libcrypto {
    LIBCRYPTO_FUNCTIONS(DECLARE_POINTER)
} libcrypto;
#undef DECLARE_POINTER

/* NULL means the system's. No configuration file is read. */
void libcrypto_open(const char *path);

/* Empties OpenSSL's error queue. Returns the details of its first entry, until the next call. */
const char *libcrypto_take_error(void);

#endif
