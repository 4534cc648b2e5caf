#include "cfb.h"

#include "piece.h"
#include "scrub.h"

/* The chain is keystream where it is not yet ciphertext. `bytes` does not pass the end of the
 * current block. */
SCRUBBED static void crypt_bytes(struct chain *cfb, const uint8_t *in, uint8_t *out, size_t bytes,
                                 enum direction direction)
{
    block *feedback = &cfb->state.chain;
    struct piece input = piece_load(in, bytes);
    struct piece output = piece_xor(input, piece_load(feedback->bytes + cfb->used, bytes));

    piece_store(out, bytes, output);
    feedback->whole ^= piece_placed(direction == ENCRYPT ? input : output, cfb->used);
    cfb->used = (uint8_t)((cfb->used + bytes) % BLOCK_BYTES);
}

void cfb_crypt(struct chain *cfb, struct keys *keys, const uint8_t *in, uint8_t *out, size_t bytes,
               enum direction direction)
{
    DATA_INDEPENDENT_TIMING();
    const struct aes_part *aes = keys->kernel->aes;
    size_t head = cfb->used != 0 ? smaller(bytes, BLOCK_BYTES - (size_t)cfb->used) : 0;
    size_t tail = (bytes - head) % BLOCK_BYTES;
    size_t whole = bytes - head - tail;

    if (head != 0) {
        crypt_bytes(cfb, in, out, head, direction);
        scrub_after_leaf();
    }
    if (whole != 0)
        aes_run(aes, direction == ENCRYPT ? AES_CFB_ENCRYPT : AES_CFB_DECRYPT, aes_key(keys),
                &cfb->state, in + head, out + head, whole);
    if (tail != 0) {
        aes_encrypt_block(aes, aes_key(keys), &cfb->state.chain, &cfb->state.chain);
        crypt_bytes(cfb, in + bytes - tail, out + bytes - tail, tail, direction);
        scrub_after_leaf();
    }
}
