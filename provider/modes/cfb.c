#include "cfb.h"

void cfb_crypt_any(struct chain *cfb, struct keys *keys, const uint8_t *in, uint8_t *out,
                   size_t bytes, enum direction direction)
{
    const struct aes_part *aes = keys->kernel->aes;
    size_t head = (BLOCK_BYTES - (size_t)cfb->used) % BLOCK_BYTES;
    size_t tail = (bytes - head) % BLOCK_BYTES;
    size_t whole = bytes - head - tail;

    if (head != 0)
        cfb_crypt_in_block(cfb, in, out, head, direction);
    if (whole != 0)
        aes_run(aes, direction == ENCRYPT ? AES_CFB_ENCRYPT : AES_CFB_DECRYPT, aes_key(keys),
                &cfb->state, in + head, out + head, whole);
    if (tail != 0) {
        aes_encrypt_block(aes, aes_key(keys), &cfb->state.chain, &cfb->state.chain);
        cfb_crypt_in_block(cfb, in + bytes - tail, out + bytes - tail, tail, direction);
    }
}
