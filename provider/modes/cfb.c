#include "cfb.h"

/* The last piece's keystream comes of the input. Made first, it overlaps with the whole blocks. */
ALWAYS_INLINE void decrypt_with_piece(struct chain *cfb, struct keys *keys, const uint8_t *in,
                                      uint8_t *out, size_t whole)
{
    const uint8_t *ciphertext_before =
        whole != 0 ? in + whole - BLOCK_BYTES : cfb->state.chain.bytes;

    keys_run(keys, AES_ECB_ENCRYPT, NULL, ciphertext_before, cfb->keystream.bytes, BLOCK_BYTES);
    if (whole != 0)
        cfb_crypt_blocks(cfb, keys, in, out, whole, DECRYPT);
    keystream_move_summing_output(&cfb->keystream, in + whole, out + whole, cfb->used,
                                  &cfb->state.chain);
    scrub_after_leaf();
}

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

    size_t tail = bytes % BLOCK_BYTES, whole = bytes - tail;

    cfb->used = (uint8_t)tail;
    if (direction == DECRYPT && tail != 0) {
        decrypt_with_piece(cfb, keys, in, out, whole);
        return;
    }
    if (whole != 0)
        cfb_crypt_blocks(cfb, keys, in, out, whole, direction);
    if (tail != 0) {
        aes_encrypt_block(keys->kernel->aes, aes_key(keys), &cfb->state.chain, &cfb->state.chain);
        cfb_crypt_in_block(cfb, 0, in + whole, out + whole, tail, ENCRYPT);
    }
}
