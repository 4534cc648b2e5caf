/* The key expansion of FIPS 197, section 5.2, and the slicing of its round keys. */
#define LANES 1
#include "aes_slices.h"
#include "scrub.h"

enum { COLUMNS = 4, SBOX_CONSTANT = 0x63 };

/* Words are little-endian, so a column's first row is its lowest byte. */
#define EACH_BYTE(value) (UINT32_C(0x01010101) * (value))

static uint32_t sub_word(uint32_t word)
{
    slice bits[BITS];
    uint32_t result = EACH_BYTE(SBOX_CONSTANT);

    UNROLLED
    for (unsigned i = 0; i < BITS; i++)
        bits[i] = word >> i;
    sub_bytes(bits);
    UNROLLED
    for (unsigned i = 0; i < BITS; i++)
        result ^= ((uint32_t)bits[i] & EACH_BYTE(1)) << i;
    return result;
}

static void expand_words(uint32_t *words, size_t count, const uint8_t *material, size_t key_words)
{
    uint32_t round_constant = 1;
    uint32_t word = 0;

    for (size_t i = 0, place = 0; i < count; i++, place = place + 1 < key_words ? place + 1 : 0) {
        if (i < key_words) {
            words[i] = word = load_le32(material + 4 * i);
            continue;
        }
        if (place == 0 || (place == 4 && key_words == 8))
            word = sub_word(word);
        if (place == 0) {
            word = (word >> 8 | word << 24) ^ round_constant;
            round_constant = round_constant << 1 ^ (round_constant >> 7) * 0x11b;
        }
        words[i] = word ^= words[i - key_words];
    }
}

/* A column of a round key that lags like the state. */
STEP uint64_t lagging_column(const uint32_t *columns, size_t lag, size_t column)
{
    uint32_t result = 0;

    UNROLLED
    for (size_t row = 0; row < 4; row++)
        result |= columns[(column - lag * row) % COLUMNS] & UINT32_C(0xff) << 8 * row;
    return result;
}

/* Slices four round keys as the four blocks of a batch, and then spreads each over all four. */
static void slice_round_keys(struct portable_key *key, const uint32_t *words, size_t first)
{
    slice bits[BITS];

    UNROLLED
    for (size_t i = 0; i < BITS; i++) {
        size_t lag = i % BLOCKS_PER_WORD;
        size_t column = i / BLOCKS_PER_WORD * 2;
        const uint32_t *columns = words + COLUMNS * (first + lag);

        bits[i] = lagging_column(columns, lag, column) | lagging_column(columns, lag, column + 1)
                                                             << 32;
        if (first + lag != 0) /* an S-box comes before */
            bits[i] ^= EACH_ROW(0x0101 * SBOX_CONSTANT);
    }
    to_slices(bits);
    for (size_t b = 0; b < BLOCKS_PER_WORD && first + b <= key->header.rounds; b++) {
        UNROLLED
        for (size_t i = 0; i < BITS; i++) {
            uint64_t ones = bits[i] >> b & EACH_ROW(0x1111);

            for (size_t lane = 0; lane < WIDE_LANES; lane++)
                key->round_keys[first + b][i][lane] = (ones << BLOCKS_PER_WORD) - ones;
        }
    }
}

SCRUBBED void aes_portable_expand_key(struct aes_key *header, const uint8_t *key_material,
                                      size_t key_bytes)
{
    struct portable_key *key = (struct portable_key *)header;
    size_t rounds = key_bytes / 4 + 6;
    uint32_t words[COLUMNS * (MAX_ROUNDS + 2)] = {0};

    header->rounds = (uint32_t)rounds;
    header->is_inverted = 0;
    header->bytes_used = (uint32_t)(offsetof(struct portable_key, round_keys) +
                                    (rounds + 1) * sizeof *key->round_keys);
    expand_words(words, COLUMNS * (rounds + 1), key_material, key_bytes / 4);
    for (size_t first = 0; first <= rounds; first += BLOCKS_PER_WORD)
        slice_round_keys(key, words, first);
}
