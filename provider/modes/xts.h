/* XTS (IEEE 1619), with ciphertext stealing. Each call is one whole data unit. */
#ifndef FASTAES_MODES_XTS_H
#define FASTAES_MODES_XTS_H

#include "keys.h"

enum { XTS_MAX_BYTES = 1 << 24 };

/* The material is the data key and then the tweak key. `key_bytes` counts both. */
void xts_set_key(struct keys *keys, const uint8_t *material, size_t key_bytes);
bool xts_halves_are_equal(const uint8_t *material, size_t key_bytes);

/* Makes a unit's first tweak from its number. */
static inline void xts_make_tweak(struct keys *keys, const uint8_t *number, block *tweak)
{
    DATA_INDEPENDENT_TIMING(); /* an init that brings only an IV comes here */
    aes_run(keys->kernel->aes, AES_ECB_ENCRYPT, second_key(keys), NULL, number, tweak->bytes,
            BLOCK_BYTES);
}

/* Takes one block or more, the way that the key is turned. Writes only to `out`. */
void xts_crypt(struct keys *keys, const block *first_tweak, const uint8_t *in, uint8_t *out,
               size_t bytes);

#endif
