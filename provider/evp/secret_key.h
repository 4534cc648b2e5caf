/*
 * EVP_SKEY, the key objects of OpenSSL 3.5 and later. A cipher takes only the keys of its own
 * provider, so fastaes has a manager for AES keys. libcrypto exports the key from it, and calls the
 * ordinary init. Older hosts ignore all of this.
 */
#ifndef FASTAES_EVP_SECRET_KEY_H
#define FASTAES_EVP_SECRET_KEY_H

#include <openssl/core_dispatch.h>

/* These numbers are part of OpenSSL's ABI, so a module built on older headers can offer them. */
#ifndef OSSL_OP_SKEYMGMT
#define OSSL_OP_SKEYMGMT 15
#define OSSL_FUNC_SKEYMGMT_FREE 1
#define OSSL_FUNC_SKEYMGMT_IMPORT 2
#define OSSL_FUNC_SKEYMGMT_EXPORT 3
#define OSSL_FUNC_SKEYMGMT_IMP_SETTABLE_PARAMS 6
#define OSSL_SKEYMGMT_SELECT_SECRET_KEY 0x02
#endif

extern const OSSL_ALGORITHM secret_key_managers[];

#endif
