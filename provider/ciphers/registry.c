#include "registry.h"

#define POINT_AT_MODE(symbol) &(symbol),

static const struct mode_ciphers *const modes[MODE_COUNT] = {MODES(POINT_AT_MODE)};

void offer_make(struct offer *offer)
{
    OSSL_ALGORITHM *next = offer->algorithms;

    for (size_t i = 0; i < MODE_COUNT; i++)
        for (size_t size = 0; size < MOST_KEY_SIZES; size++)
            *next++ = modes[i]->algorithms[size];
    *next = (OSSL_ALGORITHM){0};
}
