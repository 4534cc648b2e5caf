/* CFB (NIST SP 800-38A), with segments of a whole block. */
#ifndef FASTAES_MODES_CFB_H
#define FASTAES_MODES_CFB_H

#include "chain.h"
#include "keystream.h"

/* For more than the rest of the current block. */
chain_crypt_fn cfb_crypt_any;

ALWAYS_INLINE void cfb_crypt_blocks(struct chain *cfb, struct keys *keys, const uint8_t *in,
                                    uint8_t *out, size_t bytes, enum direction direction)
{
    keys_run(keys, direction == ENCRYPT ? AES_CFB_ENCRYPT : AES_CFB_DECRYPT, &cfb->state, in, out,
             bytes);
}

/*
 * Adding the plaintext turns the chain's keystream into ciphertext. `bytes` stays in this block,
 * from `place` on.
 */
ALWAYS_INLINE void cfb_crypt_in_block(struct chain *cfb, size_t place, const uint8_t *in,
                                      uint8_t *out, size_t bytes, enum direction direction)
{
    block *feedback = &cfb->state.chain;

    if (direction == ENCRYPT)
        keystream_apply_summing_input(feedback, place, in, out, bytes, feedback);
    else
        keystream_apply_summing_output(feedback, place, in, out, bytes, feedback);
    scrub_after_leaf();
}

/* In mid-block, the chain holds the block's ciphertext so far, and then its unused keystream. */
static inline void cfb_crypt(struct chain *cfb, struct keys *keys, const uint8_t *in, uint8_t *out,
                             size_t bytes, enum direction direction)
{
    size_t used = cfb->used;

    if (used != 0 && used + bytes <= BLOCK_BYTES) {
        cfb->used = (uint8_t)((used + bytes) % BLOCK_BYTES);
        cfb_crypt_in_block(cfb, used, in, out, bytes, direction);
    } else if (used == 0 && bytes % BLOCK_BYTES == 0) {
        cfb_crypt_blocks(cfb, keys, in, out, bytes, direction);
    } else {
        cfb_crypt_any(cfb, keys, in, out, bytes, direction);
    }
}

#endif
