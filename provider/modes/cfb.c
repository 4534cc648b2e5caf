#include "cfb.h"

void cfb_crypt_any(struct chain *cfb, struct keys *keys, const uint8_t *in, uint8_t *out,
                   size_t bytes, enum direction direction)
{
    if (cfb->used != 0) {
        size_t head = BLOCK_BYTES - (size_t)cfb->used;

        cfb_crypt_in_block(cfb, cfb->used, in, out, head, direction);
        in += head;
        out += head;
        bytes -= head;
    }
    if (bytes >= BLOCK_BYTES) {
        size_t whole = bytes - bytes % BLOCK_BYTES;

        cfb_crypt_blocks(cfb, keys, in, out, whole, direction);
        in += whole;
        out += whole;
        bytes -= whole;
    }
    cfb->used = (uint8_t)bytes;
    if (bytes != 0) {
        aes_encrypt_block(keys->kernel->aes, aes_key(keys), &cfb->state.chain, &cfb->state.chain);
        cfb_crypt_in_block(cfb, 0, in, out, bytes, direction);
    }
}
