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

/* For a unit with extra bytes after its last whole block. */
typedef void xts_stealing_fn(struct keys *keys, block *tweak, const uint8_t *in, uint8_t *out,
                             size_t bytes);
xts_stealing_fn xts_encrypt_with_stealing, xts_decrypt_with_stealing;

/* Takes one block or more, the way that the key is turned. Writes only to `out`. */
ALWAYS_INLINE void xts_crypt(struct keys *keys, block *tweak, const uint8_t *in, uint8_t *out,
                             size_t bytes)
{
    bool encrypts = keys_direction(keys) == ENCRYPT;

    if (!RARELY(bytes % BLOCK_BYTES != 0))
        keys_run(keys, encrypts ? AES_XTS_ENCRYPT : AES_XTS_DECRYPT, tweak, in, out, bytes);
    else if (encrypts)
        xts_encrypt_with_stealing(keys, tweak, in, out, bytes);
    else
        xts_decrypt_with_stealing(keys, tweak, in, out, bytes);
}

#endif
