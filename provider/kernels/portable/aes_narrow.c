/* AES on plain words, four blocks at a time: the quickest way through a short run. */
#define LANES 1
#include "aes_ctr.h"
#include "scrub.h"

SCRUBBED void aes_portable_narrow_ctr(struct aes_key *key, void *state, const uint8_t *in,
                                      uint8_t *out, size_t bytes)
{
    ctr_in_batches((const struct portable_key *)key, state, in, out, bytes);
}

SCRUBBED void aes_portable_narrow_encrypt(struct aes_key *key, const uint8_t *in, uint8_t *out,
                                          size_t bytes)
{
    ecb_in_batches((const struct portable_key *)key, in, out, bytes, ENCRYPT);
}

SCRUBBED void aes_portable_narrow_decrypt(struct aes_key *key, const uint8_t *in, uint8_t *out,
                                          size_t bytes)
{
    ecb_in_batches((const struct portable_key *)key, in, out, bytes, DECRYPT);
}

SCRUBBED void aes_portable_cbc_encrypt(struct aes_key *key, void *state, const uint8_t *in,
                                       uint8_t *out, size_t bytes)
{
    block *chain = &((struct chain_state *)state)->chain;

    for (size_t done = 0; done < bytes; done += BLOCK_BYTES) {
        chain->whole ^= load_block(in + done);
        aes_portable_narrow_encrypt(key, chain->bytes, chain->bytes, BLOCK_BYTES);
        store_block(out + done, chain->whole);
    }
}
