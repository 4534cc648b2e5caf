/*
 * EVP_SKEY, the key objects of OpenSSL 3.5 and later. A cipher takes only the keys of its own
 * provider, so fastaes has a manager for AES keys. Older hosts ignore all of this.
 */
#ifndef FASTAES_SECRET_KEY_H
#define FASTAES_SECRET_KEY_H

#include <openssl/core_dispatch.h>

/* These numbers are part of OpenSSL's ABI, so a module built on older headers can offer them. */
#ifndef OSSL_OP_SKEYMGMT
#define OSSL_OP_SKEYMGMT 15
#define OSSL_FUNC_SKEYMGMT_FREE 1
#define OSSL_FUNC_SKEYMGMT_IMPORT 2
#define OSSL_FUNC_SKEYMGMT_EXPORT 3
#define OSSL_FUNC_SKEYMGMT_IMP_SETTABLE_PARAMS 6
#define OSSL_FUNC_CIPHER_ENCRYPT_SKEY_INIT 19
#define OSSL_FUNC_CIPHER_DECRYPT_SKEY_INIT 20
#define OSSL_SKEYMGMT_SELECT_SECRET_KEY 0x02
#endif

extern const OSSL_ALGORITHM secret_key_managers[];

/* An ordinary init, but for the key, which is NULL or comes from the manager. */
typedef int secret_key_init_fn(void *context, void *key, const unsigned char *iv, size_t iv_bytes,
                               const OSSL_PARAM params[]);

secret_key_init_fn ctr_secret_key_encrypt_init;
secret_key_init_fn ctr_secret_key_decrypt_init;
secret_key_init_fn gcm_secret_key_encrypt_init;
secret_key_init_fn gcm_secret_key_decrypt_init;

#endif
