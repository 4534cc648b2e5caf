#include "ctr.h"

#include "keystream.h"

enum { UPPER_COUNTER_BYTES = 12 };

static void step_on(block *counter)
{
    uint64_t high = load_be64(counter->bytes), low = load_be64(counter->bytes + 8) + 1;

    counter->whole = (block_vector){BIG_ENDIAN_64(high + (low == 0)), BIG_ENDIAN_64(low)};
}

static void carry_into_upper_counter(block *counter)
{
    for (size_t i = UPPER_COUNTER_BYTES; i-- > 0;)
        if (++counter->bytes[i] != 0)
            break;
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
    ctr->run_start = ctr->state.chain;
    ctr->run_blocks = (uint32_t)(bytes / BLOCK_BYTES);
    aes_run(keys->kernel->aes, AES_CTR32_PUBLIC, aes_key(keys), &ctr->state, in, out, bytes);
}

OUT_OF_LINE void crypt_in_runs(struct chain *ctr, struct keys *keys, const uint8_t *in,
                               uint8_t *out, size_t bytes)
{
    for (size_t done = 0, run; done < bytes; done += run) {
        uint64_t room = bytes_before_wrap(&ctr->state.chain);

        run = bytes - done < room ? bytes - done : (size_t)room;
        crypt_run(ctr, keys, in + done, out + done, run);
        if (run > room - BLOCK_BYTES)
            carry_into_upper_counter(&ctr->state.chain);
    }
}

static inline void make_keystream(struct chain *ctr, struct keys *keys)
{
    aes_encrypt_block(keys->kernel->aes, aes_key(keys), &ctr->state.chain, &ctr->keystream);
    step_on(&ctr->state.chain);
}

/* Not from the chain: a caller that got it as a pointer may have put the next counter there. */
static void remake_keystream(struct chain *ctr, struct keys *keys)
{
    uint64_t low = load_be64(ctr->run_start.bytes + 8) + ctr->run_blocks; /* a run never carries */

    ctr->keystream.whole = (block_vector){ctr->run_start.whole[0], BIG_ENDIAN_64(low)};
    aes_encrypt_block(keys->kernel->aes, aes_key(keys), &ctr->keystream, &ctr->keystream);
}

/* `bytes` stays in the current block. */
ALWAYS_INLINE void use_keystream(struct chain *ctr, const uint8_t *in, uint8_t *out, size_t bytes)
{
    size_t used = ctr->used;

    ctr->used = (uint8_t)((used + bytes) % BLOCK_BYTES);
    ctr->has_keystream = ctr->used != 0;
    keystream_apply(&ctr->keystream, used, in, out, bytes);
    scrub_after_leaf();
}

/*
 * Most streams end with their first partial block, so the kernel keeps no keystream. A stream that
 * goes on from there makes that block's again, and keeps it for the partial blocks that follow.
 */
OUT_OF_LINE void crypt_from_mid_block(struct chain *ctr, struct keys *keys, const uint8_t *in,
                                      uint8_t *out, size_t bytes)
{
    size_t head = smaller(bytes, BLOCK_BYTES - (size_t)ctr->used);
    size_t tail = (bytes - head) % BLOCK_BYTES;

    if (!ctr->has_keystream)
        remake_keystream(ctr, keys);
    use_keystream(ctr, in, out, head);
    if (bytes - head != tail)
        crypt_in_runs(ctr, keys, in + head, out + head, bytes - head - tail);
    if (tail != 0) {
        make_keystream(ctr, keys);
        use_keystream(ctr, in + bytes - tail, out + bytes - tail, tail);
    }
}

void ctr_crypt(struct chain *ctr, struct keys *keys, const uint8_t *in, uint8_t *out, size_t bytes,
               enum direction direction)
{
    (void)direction;
    if (RARELY(ctr->used != 0)) {
        if (ctr->has_keystream && ctr->used + bytes <= BLOCK_BYTES)
            use_keystream(ctr, in, out, bytes);
        else
            crypt_from_mid_block(ctr, keys, in, out, bytes);
    } else if (RARELY(bytes > bytes_before_wrap(&ctr->state.chain) - BLOCK_BYTES)) {
        crypt_in_runs(ctr, keys, in, out, bytes);
    } else {
        crypt_run(ctr, keys, in, out, bytes);
    }
}
