/* CBC (NIST SP 800-38A), on whole blocks. */
#ifndef FASTAES_MODES_CBC_H
#define FASTAES_MODES_CBC_H

#include "chain.h"

static inline void cbc_crypt(struct chain *cbc, struct keys *keys, const uint8_t *in, uint8_t *out,
                             size_t bytes, enum direction direction)
{
    if (direction == ENCRYPT)
        keys_run(keys, AES_CBC_ENCRYPT, &cbc->state, in, out, bytes);
    else
        keys_run(keys, AES_CBC_DECRYPT, &cbc->state, in, out, bytes);
}

#endif
