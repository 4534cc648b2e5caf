/* The state of the modes that carry one block from call to call, and authenticate nothing. */
#ifndef FASTAES_MODES_CHAIN_H
#define FASTAES_MODES_CHAIN_H

#include "keys.h"

/* All zeros is a valid state. */
struct chain {
    struct chain_state state;
    union {
        block kept;      /* ECB and CBC: input that waits for more */
        block keystream; /* CTR: the current block's, if has_keystream. CFB: only within a call */
        block run_start; /* CTR otherwise: the first counter of the last call of the kernel */
    };
    uint32_t run_blocks; /* the whole blocks of that call */
    uint8_t kept_bytes;  /* 0 to 16 */
    uint8_t used;        /* of the current block of keystream, 0 to 15 */
    bool has_keystream;
};

/* `bytes` is at least 1. */
typedef void chain_crypt_fn(struct chain *chain, struct keys *keys, const uint8_t *in, uint8_t *out,
                            size_t bytes, enum direction direction);

static inline void chain_leave_block(struct chain *chain)
{
    chain->kept_bytes = 0;
    chain->used = 0;
    chain->has_keystream = false;
}

#endif
