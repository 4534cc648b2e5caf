#include "ctr.h"

#include "piece.h"
#include "scrub.h"

enum { UPPER_COUNTER_BYTES = 12 };

static block previous_counter(const block *counter)
{
    uint64_t high = load_be64(counter->bytes);
    uint64_t low = load_be64(counter->bytes + 8);

    return (block){.whole = {BIG_ENDIAN_64(high - (low == 0)), BIG_ENDIAN_64(low - 1)}};
}

static void carry_into_upper_counter(block *counter)
{
    for (size_t i = UPPER_COUNTER_BYTES; i-- > 0;)
        if (++counter->bytes[i] != 0)
            break;
}

SCRUBBED static void xor_keystream(const uint8_t *keystream, const uint8_t *in, uint8_t *out,
                                   size_t count)
{
    piece_store(out, count, piece_xor(piece_load(in, count), piece_load(keystream, count)));
}

/*
 * Returns how many bytes the rest of the current block covered. Most streams end with their first
 * partial block, so its keystream is kept only once a stream goes on from there.
 */
static size_t continue_block(struct chain *ctr, struct keys *keys, const uint8_t *in, uint8_t *out,
                             size_t bytes)
{
    size_t used = ctr->used, count = smaller(bytes, BLOCK_BYTES - used);

    if (ctr->kept_bytes == 0) {
        ctr->kept = previous_counter(&ctr->state.chain);
        aes_encrypt_block(keys->kernel->aes, aes_key(keys), &ctr->kept, &ctr->kept);
    }
    ctr->used = (uint8_t)((used + count) % BLOCK_BYTES);
    ctr->kept_bytes = ctr->used != 0 ? BLOCK_BYTES : 0;
    xor_keystream(ctr->kept.bytes + used, in, out, count);
    scrub_after_leaf();
    return count;
}

/* Kernels count in 32 bits, so a run stops wherever those wrap. */
static uint64_t bytes_before_wrap(const block *counter)
{
    return ((UINT64_C(1) << 32) - load_be32(counter->bytes + UPPER_COUNTER_BYTES)) * BLOCK_BYTES;
}

static inline void crypt_run(struct chain *ctr, struct keys *keys, const uint8_t *in, uint8_t *out,
                             size_t bytes)
{
    ctr->used = (uint8_t)(bytes % BLOCK_BYTES);
    aes_run(keys->kernel->aes, AES_CTR32_PUBLIC, aes_key(keys), &ctr->state, in, out, bytes);
}

OUT_OF_LINE void crypt_in_runs(struct chain *ctr, struct keys *keys, const uint8_t *in,
                               uint8_t *out, size_t bytes)
{
    size_t done = ctr->used != 0 ? continue_block(ctr, keys, in, out, bytes) : 0;

    while (done < bytes) {
        uint64_t room = bytes_before_wrap(&ctr->state.chain);
        size_t run = bytes - done < room ? bytes - done : (size_t)room;

        crypt_run(ctr, keys, in + done, out + done, run);
        if (run > room - BLOCK_BYTES)
            carry_into_upper_counter(&ctr->state.chain);
        done += run;
    }
}

void ctr_crypt(struct chain *ctr, struct keys *keys, const uint8_t *in, uint8_t *out, size_t bytes,
               enum direction direction)
{
    DATA_INDEPENDENT_TIMING();
    (void)direction;
    if (RARELY(ctr->used != 0 || bytes > bytes_before_wrap(&ctr->state.chain) - BLOCK_BYTES))
        crypt_in_runs(ctr, keys, in, out, bytes);
    else
        crypt_run(ctr, keys, in, out, bytes);
}
