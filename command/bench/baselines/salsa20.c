#include "salsa20.h"

#include <endian.h>
#include <string.h>

typedef void salsa20_routine(struct salsa20 *state, const uint8_t *in, uint8_t *out,
                             size_t batches);
salsa20_routine salsa20_batches_of_1, salsa20_batches_of_2, salsa20_batches_of_3;

/* Sets four words of the square, which the specification numbers row by row. */
static void set_words(struct salsa20 *state, size_t first, size_t stride, const void *bytes)
{
    uint32_t words[4];

    memcpy(words, bytes, sizeof words);
    for (size_t i = 0; i < 4; i++) {
        size_t row = (first + i * stride) / 4;
        size_t column = (first + i * stride) % 4;

        state->diagonals[(row - column) % 4][column] = le32toh(words[i]);
    }
}

void salsa20_set_key(struct salsa20 *state, const uint8_t key[32])
{
    set_words(state, 0, 5, "expand 32-byte k");
    set_words(state, 1, 1, key);
    set_words(state, 11, 1, key + 16);
}

void salsa20_set_position(struct salsa20 *state, const uint8_t position[16])
{
    set_words(state, 6, 1, position);
}

void salsa20_encrypt(struct salsa20 *state, size_t at_once, const uint8_t *in, uint8_t *out,
                     size_t bytes)
{
    static salsa20_routine *const routines[SALSA20_MOST_AT_ONCE] = {
        salsa20_batches_of_1, salsa20_batches_of_2, salsa20_batches_of_3};
    size_t blocks = bytes / SALSA20_BLOCK_BYTES;
    size_t batched = blocks / at_once * at_once * SALSA20_BLOCK_BYTES;
    size_t whole = blocks * SALSA20_BLOCK_BYTES;

    routines[at_once - 1](state, in, out, blocks / at_once);
    salsa20_batches_of_1(state, in + batched, out + batched, blocks % at_once);
    if (bytes > whole) {
        uint8_t last[SALSA20_BLOCK_BYTES] = {0};

        memcpy(last, in + whole, bytes - whole);
        salsa20_batches_of_1(state, last, last, 1);
        memcpy(out + whole, last, bytes - whole);
    }
}
