/* The rounds of AES on one batch of blocks, for the same LANES as aes_slices.h. */
#ifndef FASTAES_KERNELS_PORTABLE_AES_ROUNDS_H
#define FASTAES_KERNELS_PORTABLE_AES_ROUNDS_H

#include "aes_slices.h"

enum { BATCH_BLOCKS = LANES * BLOCKS_PER_WORD, BATCH_BYTES = BATCH_BLOCKS * BLOCK_BYTES };

/* Block b of a batch is in lane b % LANES. */
#define HALF_BLOCK(words, b, half)                                                                 \
    LANE((words)[(b) / LANES + BLOCKS_PER_WORD * (half)], (b) % LANES)

/* Calls a step with its round's lag as a constant, so that the rotations become constants too. */
#define WITH_LAG(step, bits, round)                                                                \
    ((round) % 4 == 0   ? step(bits, 0)                                                            \
     : (round) % 4 == 1 ? step(bits, 1)                                                            \
     : (round) % 4 == 2 ? step(bits, 2)                                                            \
                        : step(bits, 3))

/* After 10 or 14 rounds, the odd rows lag by half a block. This removes that lag, or adds it. */
STEP void swap_lagging_rows(slice words[BITS], const struct portable_key *key)
{
    uint64_t lagging = key->header.rounds % 4 == 0 ? 0 : EACH_ROW(0xff00);

    UNROLLED
    for (size_t i = 0; i < BLOCKS_PER_WORD; i++)
        swap_bits(&words[i], &words[i + BLOCKS_PER_WORD], 0, lagging);
}

/* The loop ends halfway, so that one copy of the S-box serves every round. */
STEP void encrypt_words(slice words[BITS], const struct portable_key *key)
{
    to_slices(words);
    add_round_key(words, key, 0);
    for (size_t round = 1;; round++) {
        sub_bytes(words);
        if (round == key->header.rounds)
            break;
        WITH_LAG(mix_columns, words, round);
        add_round_key(words, key, round);
    }
    add_round_key(words, key, key->header.rounds);
    from_slices(words);
    swap_lagging_rows(words, key);
}

/* Undoes each step of encrypt_words, from the last to the first, so it takes the same round keys.
 */
STEP void decrypt_words(slice words[BITS], const struct portable_key *key)
{
    swap_lagging_rows(words, key);
    to_slices(words);
    add_round_key(words, key, key->header.rounds);
    for (size_t round = key->header.rounds - 1;; round--) {
        inverse_sub_bytes(words);
        add_round_key(words, key, round);
        if (round == 0)
            break;
        WITH_LAG(inverse_mix_columns, words, round);
    }
    from_slices(words);
}

/* ECB in either direction. A short last batch is padded with zeros. */
STEP void ecb_in_batches(const struct portable_key *key, const uint8_t *in, uint8_t *out,
                         size_t bytes, enum direction direction)
{
    for (size_t done = 0; done < bytes; done += BATCH_BYTES) {
        size_t blocks = (bytes - done) / BLOCK_BYTES;
        slice words[BITS] = {0};

        UNROLLED
        for (size_t b = 0; b < BATCH_BLOCKS; b++) {
            if (b == blocks)
                break;
            HALF_BLOCK(words, b, 0) = load_le64(in + done + BLOCK_BYTES * b);
            HALF_BLOCK(words, b, 1) = load_le64(in + done + BLOCK_BYTES * b + 8);
        }
        if (direction == ENCRYPT)
            encrypt_words(words, key);
        else
            decrypt_words(words, key);
        UNROLLED
        for (size_t b = 0; b < BATCH_BLOCKS; b++) {
            if (b == blocks)
                break;
            store_block(out + done + BLOCK_BYTES * b,
                        block_from_le(HALF_BLOCK(words, b, 0), HALF_BLOCK(words, b, 1)));
        }
    }
}

#endif
