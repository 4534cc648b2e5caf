/* AES on the widest slices that the compiler has. */
#include "aes_shared.h"

#define LANES WIDE_LANES
#include "aes_ctr.h"
#include "scrub.h"

SCRUBBED void aes_portable_wide_ctr(struct aes_key *key, void *state, const uint8_t *in,
                                    uint8_t *out, size_t bytes)
{
    ctr_in_batches((const struct portable_key *)key, state, in, out, bytes);
}

SCRUBBED void aes_portable_wide_encrypt(struct aes_key *key, const uint8_t *in, uint8_t *out,
                                        size_t bytes)
{
    ecb_in_batches((const struct portable_key *)key, in, out, bytes, ENCRYPT);
}

SCRUBBED void aes_portable_wide_decrypt(struct aes_key *key, const uint8_t *in, uint8_t *out,
                                        size_t bytes)
{
    ecb_in_batches((const struct portable_key *)key, in, out, bytes, DECRYPT);
}
