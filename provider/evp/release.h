/* Where OpenSSL's own AES changed between releases, fastaes follows the one that loaded it. */
#ifndef FASTAES_EVP_RELEASE_H
#define FASTAES_EVP_RELEASE_H

#include "host/provider.h"

enum release_change {
    IV_LENGTH_DISCARDS_IV, /* in GCM and OCB. Before, the stored IV was cut or extended */
    STREAMS_REFUSE_NUM,    /* other than 0 */
    GCM_DRAWS_IV_WHEN_READ,
    GCM_NAMES_MISSING_TAG,
    WRAP_WAS_REVISED,        /* it takes one update for each init, and queues one error */
    GENERATOR_KEEPS_OWN_AES, /* before, the random generator ran on whichever AES won a fetch */
    RELEASE_CHANGES
};

/* Asks libcrypto which it is, when the provider loads. */
void release_identify(struct provider *provider);

static inline bool release_has(const struct provider *provider, enum release_change change)
{
    return (provider->release_changes >> change & 1) != 0;
}

#endif
