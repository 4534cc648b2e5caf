/* One long message, worked out once by the reference. Every trial is a prefix of it. */
#ifndef FASTAES_TEST_SAMPLE_H
#define FASTAES_TEST_SAMPLE_H

#include "reference.h"

enum {
    SAMPLE_BYTES = 36 * 1024,
    /* A trial may skip some of the keystream, to start at any distance from the long carry. */
    CARRY_BLOCK = 1024,
    MAX_SKIPPED_BLOCKS = CARRY_BLOCK + 256,
    KEY_SIZES = 3,
    SAMPLES = 3 * KEY_SIZES,
};

struct sample {
    uint8_t key_material[32];
    size_t key_bytes;
    struct reference_key key;
    block h, first_hash, counter;
    uint8_t keystream[MAX_SKIPPED_BLOCKS * BLOCK_BYTES + SAMPLE_BYTES];
    uint8_t ciphertext[SAMPLE_BYTES];
    block hash_before[SAMPLE_BYTES / BLOCK_BYTES]; /* each block, multiplied and ready for it */
};

/*
 * Neighbours differ in key size. At CARRY_BLOCK the first three wrap their 32 bits, the next carry
 * out of 24 bits, and the last out of 16.
 */
const struct sample *sample_at(size_t index);

block sample_counter_after(const struct sample *sample, size_t blocks);
block sample_hash_after(const struct sample *sample, size_t bytes);

#endif
