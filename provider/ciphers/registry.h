/* The list of all modes, and the ciphers that a provider offers of them. */
#ifndef FASTAES_CIPHERS_REGISTRY_H
#define FASTAES_CIPHERS_REGISTRY_H

#include "evp/algorithm.h"

/* Each has a file in this folder. */
#define MODES(MODE)                                                                                \
    MODE(gcm_ciphers)                                                                              \
    MODE(ctr_ciphers)

#define DECLARE_MODE(symbol) extern const struct mode_ciphers symbol;
#define NUMBER_MODE(symbol) symbol##_number,

MODES(DECLARE_MODE)
enum { MODES(NUMBER_MODE) MODE_COUNT };

struct offer {
    OSSL_ALGORITHM algorithms[MODE_COUNT * MOST_KEY_SIZES + 1];
};

void offer_make(struct offer *offer);

#endif
