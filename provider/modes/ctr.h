/* Streaming CTR with a 128-bit counter. All zeros is a valid state. */
#ifndef FASTAES_MODES_CTR_H
#define FASTAES_MODES_CTR_H

#include "keys.h"

struct ctr {
    struct chain_state counter;
    /* Most streams end with their first partial block, so this is computed only if one goes on. */
    block keystream;
    bool has_keystream;
    uint32_t used; /* bytes of the current block, 0 to 15 */
};

static inline void ctr_drop_keystream(struct ctr *ctr)
{
    ctr->used = 0;
    ctr->has_keystream = false;
}

static inline void ctr_start(struct ctr *ctr, const uint8_t iv[BLOCK_BYTES])
{
    ctr->counter.chain.whole = block_from_bytes(iv, BLOCK_BYTES);
    ctr_drop_keystream(ctr);
}

void ctr_crypt(struct ctr *ctr, const struct keys *keys, const uint8_t *in, uint8_t *out,
               size_t bytes);

#endif
