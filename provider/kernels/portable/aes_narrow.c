/* Counter mode on plain words, four blocks at a time: the quickest way through a short run. */
#define LANES 1
#include "aes_batch.h"
#include "scrub.h"

SCRUBBED void aes_portable_narrow_ctr(struct aes_key *key, void *state, const uint8_t *in,
                                      uint8_t *out, size_t bytes)
{
    ctr_in_batches((const struct portable_key *)key, state, in, out, bytes);
}
