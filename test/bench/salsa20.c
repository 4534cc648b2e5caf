/* The benchmark's Salsa20, at each number of blocks at once. neon.t runs this under QEMU too. */
#include "salsa20.h"
#include "tap.h"

#include <string.h>

enum { BLOCK = SALSA20_BLOCK_BYTES, LONGEST = 7 * BLOCK + 5, CANARY = 0xa5 };

/* From "Salsa20 specification": an example of the hash function, and one of the expansion. */
static const uint8_t hash_input[BLOCK] = {
    211, 159, 13,  115, 76, 55,  82,  183, 3,   117, 222, 37,  191, 187, 234, 136,
    49,  237, 179, 48,  1,  106, 178, 219, 175, 199, 166, 48,  86,  16,  179, 207,
    31,  240, 32,  63,  15, 83,  93,  161, 116, 147, 48,  113, 238, 55,  204, 36,
    79,  201, 235, 79,  3,  81,  156, 47,  203, 26,  244, 243, 88,  118, 104, 54};
static const uint8_t hash_output[BLOCK] = {
    109, 42,  178, 168, 156, 240, 248, 238, 168, 196, 190, 203, 26,  110, 170, 154,
    29,  29,  150, 26,  150, 30,  235, 249, 190, 163, 251, 48,  69,  144, 51,  57,
    118, 40,  152, 157, 180, 57,  27,  94,  107, 42,  236, 35,  27,  111, 114, 114,
    219, 236, 232, 135, 111, 155, 110, 18,  24,  232, 95,  158, 179, 19,  48,  202};
static const uint8_t expansion[BLOCK] = {
    69,  37,  68,  39,  41,  15,  107, 193, 255, 139, 122, 6,   170, 233, 217, 98,
    89,  144, 182, 106, 21,  51,  200, 65,  239, 49,  222, 34,  215, 114, 40,  126,
    104, 197, 7,   225, 197, 153, 31,  2,   102, 78,  76,  176, 84,  245, 246, 184,
    177, 160, 133, 130, 6,   72,  149, 119, 192, 195, 132, 236, 234, 103, 246, 74};

static const uint8_t zeros[LONGEST];

/* The expansion's example, with the counter moved on by some blocks. */
static struct salsa20 example(int blocks)
{
    struct salsa20 state;
    uint8_t key[32];
    uint8_t position[16];

    for (int i = 0; i < 16; i++) {
        key[i] = (uint8_t)(1 + i);
        key[16 + i] = (uint8_t)(201 + i);
        position[i] = (uint8_t)(101 + i + (i == 8 ? blocks : 0));
    }
    salsa20_set_key(&state, key);
    salsa20_set_position(&state, position);
    return state;
}

static bool hashes(size_t at_once)
{
    struct salsa20 state;
    uint8_t out[LONGEST];

    for (size_t row = 0; row < 4; row++)
        for (size_t column = 0; column < 4; column++)
            memcpy(&state.diagonals[(row - column) % 4][column], hash_input + 16 * row + 4 * column,
                   4);
    salsa20_encrypt(&state, at_once, zeros, out, LONGEST);
    return memcmp(out, hash_output, BLOCK) == 0;
}

/* Starts early enough for the example to fall on each block of the message in turn. */
static bool expands_in_every_place(size_t at_once)
{
    bool passed = true;

    for (int place = 0; place < LONGEST / BLOCK; place++) {
        struct salsa20 state = example(-place);
        uint8_t out[LONGEST];

        salsa20_encrypt(&state, at_once, zeros, out, LONGEST);
        passed &= memcmp(out + place * BLOCK, expansion, BLOCK) == 0;
    }
    return passed;
}

static bool encrypts_every_length(size_t at_once)
{
    uint8_t stream[LONGEST];
    struct salsa20 state = example(0);
    bool passed = true;

    salsa20_encrypt(&state, 1, zeros, stream, LONGEST);
    for (size_t bytes = 0; bytes < LONGEST; bytes++) {
        uint8_t text[1 + LONGEST];

        for (size_t i = 0; i < bytes; i++)
            text[1 + i] = stream[i] ^ (uint8_t)i;
        text[1 + bytes] = CANARY;
        state = example(0);
        salsa20_encrypt(&state, at_once, text + 1, text + 1, bytes);
        for (size_t i = 0; i < bytes; i++)
            passed &= text[1 + i] == (uint8_t)i;
        passed &= text[1 + bytes] == CANARY;
    }
    return passed;
}

int main(void)
{
    for (size_t at_once = 1; at_once <= SALSA20_MOST_AT_ONCE; at_once++) {
        tap_ok(hashes(at_once), "%zu at once: the example of the hash function", at_once);
        tap_ok(expands_in_every_place(at_once), "%zu at once: that of the expansion", at_once);
        tap_ok(encrypts_every_length(at_once), "%zu at once: every length, unaligned", at_once);
    }
    return tap_done();
}
