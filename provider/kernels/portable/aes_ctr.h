/* Counter mode on one batch of slices, for the same LANES as aes_slices.h. */
#ifndef FASTAES_KERNELS_PORTABLE_AES_CTR_H
#define FASTAES_KERNELS_PORTABLE_AES_CTR_H

#include "aes_rounds.h"
#include "secret.h"

struct counter {
    uint64_t first_half;
    uint32_t third_word;
    uint32_t count;
};

/* Also advances the state's counter past these bytes. */
STEP struct counter take_counter(void *state, size_t bytes)
{
    uint8_t *counter = ((struct chain_state *)state)->chain.bytes;
    struct counter taken = {load_le64(counter), load_le32(counter + 8), load_be32(counter + 12)};

    store_be32(counter + 12, taken.count + (uint32_t)((bytes - 1) / BLOCK_BYTES + 1));
    return taken;
}

STEP void fill_with_counters(slice words[BITS], struct counter counter)
{
    UNROLLED
    for (uint32_t i = 0; i < BLOCKS_PER_WORD; i++) {
        slice last_word = {0};

        UNROLLED
        for (uint32_t lane = 0; lane < LANES; lane++)
            LANE(last_word, lane) = __builtin_bswap32(counter.count + LANES * i + lane);
        words[i] = (slice){0} | counter.first_half;
        words[i + BLOCKS_PER_WORD] = last_word << 32 | (uint64_t)counter.third_word;
    }
}

/* XORs a batch of keystream onto the data, or as much of it as `bytes` has room for. */
STEP void apply_keystream(const slice words[BITS], const uint8_t *in, uint8_t *out, size_t bytes)
{
    block last = {{0}};

    UNROLLED
    for (size_t b = 0; b < BATCH_BLOCKS; b++) {
        last.whole = block_from_le(HALF_BLOCK(words, b, 0), HALF_BLOCK(words, b, 1));
        if (bytes < BLOCK_BYTES * (b + 1))
            break;
        store_block(out + BLOCK_BYTES * b, load_block(in + BLOCK_BYTES * b) ^ last.whole);
    }
    if (bytes >= BATCH_BYTES)
        return;
    for (size_t i = bytes - bytes % BLOCK_BYTES; i < bytes; i++)
        out[i] = in[i] ^ ((const volatile uint8_t *)last.bytes)[i % BLOCK_BYTES];
}

STEP void ctr_in_batches(const struct portable_key *key, void *state, const uint8_t *in,
                         uint8_t *out, size_t bytes)
{
    struct counter counter = take_counter(state, bytes);
    slice words[BITS];

    for (size_t done = 0; done < bytes; done += BATCH_BYTES) {
        fill_with_counters(words, counter);
        encrypt_words(words, key);
        apply_keystream(words, in + done, out + done, bytes - done);

        /* Or the compiler might end the loop by comparing the counter, which may be secret. */
        counter.count = (uint32_t)secret_barrier(counter.count + BATCH_BLOCKS);
    }
}

#endif
