/* XTS (IEEE 1619), with ciphertext stealing. Each call is one whole data unit. */
#ifndef FASTAES_MODES_XTS_H
#define FASTAES_MODES_XTS_H

#include "chain.h"

enum { XTS_MAX_BYTES = 1 << 24 };

/* The material is the data key and then the tweak key. `key_bytes` counts both. */
void xts_set_key(struct keys *keys, const uint8_t *material, size_t key_bytes);
bool xts_halves_are_equal(const uint8_t *material, size_t key_bytes);

/* Optional. Done early, the tweak's encryption overlaps with whatever precedes the unit. */
static inline void xts_prepare_tweak(struct chain *unit, struct keys *keys)
{
    DATA_INDEPENDENT_TIMING();
    unit->kept_bytes = BLOCK_BYTES;
    aes_encrypt_block(keys->kernel->aes, second_key(keys), &unit->state.chain, &unit->kept);
}

/* Takes one block or more. The chain holds the unit's number, and does not advance. */
chain_crypt_fn xts_crypt;

#endif
