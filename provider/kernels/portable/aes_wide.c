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

/* Whether the last byte of any block's counter has wrapped since the batch before. */
STEP int has_carried(uint32_t count)
{
    return (uint8_t)(count + BATCH_BLOCKS - 1) < 2 * BATCH_BLOCKS - 1;
}

/*
 * Counter-mode caching. Two rounds leave a term that depends on the counter's last byte plus one
 * that depends on the three before it. So a batch's state differs from that of a whole number of
 * periods before by an offset, which holds until a carry.
 */
SCRUBBED void aes_portable_cached_ctr(const struct aes_key *header, void *state, const uint8_t *in,
                                      uint8_t *out, size_t bytes, void *cache)
{
    const struct portable_key *key = (const struct portable_key *)header;
    struct counter counter = take_counter(state, bytes);
    slice bits[BITS];
    slice offset[BITS] = {0};

    for (size_t done = 0; done < bytes; done += BATCH_BYTES, counter.count += BATCH_BLOCKS) {
        volatile slice *cached = (slice *)cache + done % PERIOD_BYTES / sizeof(slice);

        if (done < PERIOD_BYTES || done % PERIOD_BYTES == 0 || has_carried(counter.count)) {
            slice_counters(bits, key, counter);
            first_two_rounds(bits, key);
            UNROLLED
            for (size_t i = 0; i < BITS; i++) {
                if (done < PERIOD_BYTES)
                    cached[i] = bits[i];
                offset[i] = cached[i] ^ bits[i];
            }
        }
        UNROLLED
        for (size_t i = 0; i < BITS; i++)
            bits[i] = cached[i] ^ offset[i];
        finish_rounds(bits, key, 3);
        apply_keystream(bits, in + done, out + done, bytes - done);
    }
}
