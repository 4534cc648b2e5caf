/* One long message, worked out once by a formula. Every test case is a stretch of it. */
#ifndef FASTAES_TEST_SAMPLE_H
#define FASTAES_TEST_SAMPLE_H

#include "formulas.h"

enum {
    SAMPLE_BLOCKS = OCB_RUN_BLOCKS,
    SAMPLE_BYTES = SAMPLE_BLOCKS * BLOCK_BYTES,
    CARRY_BLOCK = 1024,
    KEY_SIZES = 3,
    SAMPLES = 3 * KEY_SIZES,
};

struct sample {
    enum formula formula;
    uint8_t key_material[32];
    size_t key_bytes;
    struct formula_keys keys;
    block plaintext[SAMPLE_BLOCKS], ciphertext[SAMPLE_BLOCKS];
    struct carried before[SAMPLE_BLOCKS + 1]; /* each block */
};

/*
 * Consecutive samples differ in key size. At CARRY_BLOCK, the counters of the first three wrap
 * their 32 bits. Those of the next ones carry out of 24 bits, and those of the last out of 16. A
 * light run has only the first three.
 */
const struct sample *sample_at(enum formula formula, size_t index);

/* The stretch starts at a block, and may end within one. */
struct stretch {
    size_t first_block, bytes;
};

/* The state in which an operation gets the stretch, and that in which it must leave it. */
void sample_states(const struct sample *sample, struct stretch stretch, union any_state *before,
                   union any_state *after);

#endif
