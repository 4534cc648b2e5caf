/* Where OpenSSL's own AES changed between releases, fastaes follows the one that loaded it. */
#ifndef FASTAES_EVP_RELEASE_H
#define FASTAES_EVP_RELEASE_H

#include "host/provider.h"

enum release_change {
    IV_LENGTH_DISCARDS_IV, /* in GCM and OCB. Before, the stored IV was cut or extended */
    CTR_REFUSES_NUM,
    GCM_DRAWS_IV_WHEN_READ,
    GCM_NAMES_MISSING_TAG,
    RELEASE_CHANGES
};

/* Asks libcrypto each time, so it is for rare calls. */
bool release_has(const struct provider *provider, enum release_change change);

#endif
