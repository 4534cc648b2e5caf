/* ECB (NIST SP 800-38A), on whole blocks. */
#ifndef FASTAES_MODES_ECB_H
#define FASTAES_MODES_ECB_H

#include "chain.h"

static inline void ecb_crypt(struct chain *chain, struct keys *keys, const uint8_t *in,
                             uint8_t *out, size_t bytes, enum direction direction)
{
    if (direction == ENCRYPT)
        keys_run(keys, AES_ECB_ENCRYPT, chain, in, out, bytes);
    else
        keys_run(keys, AES_ECB_DECRYPT, chain, in, out, bytes);
}

#endif
