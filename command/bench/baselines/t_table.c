#include "t_table.h"

#include <endian.h>
#include <string.h>

enum { BLOCK_BYTES = 16 };

struct state {
    uint32_t column[4];
};

/* tables[row][x] is the column that MixColumns makes of S(x) alone in that row. */
static uint32_t tables[4][256];
static uint8_t sbox[256];

static uint8_t times_two(uint8_t x)
{
    return (uint8_t)(x << 1 ^ (x >> 7) * 0x1b);
}

static uint32_t rotate_left(uint32_t word, unsigned bits)
{
    return word << bits | word >> (-bits & 31);
}

static uint8_t affine(uint8_t x)
{
    uint32_t spread = x * 1U ^ x * 2U ^ x * 4U ^ x * 8U ^ x * 16U;

    return (uint8_t)(spread ^ spread >> 8 ^ 0x63);
}

/* The powers of 3 are all the nonzero bytes, and the inverse of 3^i is 3^(255 - i). */
__attribute__((constructor)) static void make_tables(void)
{
    uint8_t powers[256] = {1};

    for (size_t i = 1; i < 256; i++)
        powers[i] = powers[i - 1] ^ times_two(powers[i - 1]);
    sbox[0] = affine(0);
    for (size_t i = 0; i < 255; i++)
        sbox[powers[i]] = affine(powers[255 - i]);
    for (size_t x = 0; x < 256; x++) {
        uint32_t once = sbox[x];
        uint32_t twice = times_two(sbox[x]);
        uint32_t column = twice << 24 | once << 16 | once << 8 | (once ^ twice);

        for (unsigned row = 0; row < 4; row++)
            tables[row][x] = rotate_left(column, (32 - 8 * row) % 32);
    }
}

static uint32_t load_column(const uint8_t *bytes)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof word);
    return be32toh(word);
}

static void store_column(uint8_t *bytes, uint32_t word)
{
    word = htobe32(word);
    memcpy(bytes, &word, sizeof word);
}

static inline struct state load(const uint8_t *bytes)
{
    return (struct state){{load_column(bytes), load_column(bytes + 4), load_column(bytes + 8),
                           load_column(bytes + 12)}};
}

static inline void store(uint8_t *bytes, struct state state)
{
    store_column(bytes, state.column[0]);
    store_column(bytes + 4, state.column[1]);
    store_column(bytes + 8, state.column[2]);
    store_column(bytes + 12, state.column[3]);
}

static inline struct state add(struct state state, const uint32_t columns[4])
{
    return (struct state){{state.column[0] ^ columns[0], state.column[1] ^ columns[1],
                           state.column[2] ^ columns[2], state.column[3] ^ columns[3]}};
}

/* These two take row 0 from a, row 1 from b, and so on. The choice of columns is ShiftRows. */
static inline uint32_t substitute(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return (uint32_t)sbox[a >> 24] << 24 | (uint32_t)sbox[b >> 16 & 255] << 16 |
           (uint32_t)sbox[c >> 8 & 255] << 8 | sbox[d & 255];
}

static inline uint32_t substitute_and_mix(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return tables[0][a >> 24] ^ tables[1][b >> 16 & 255] ^ tables[2][c >> 8 & 255] ^
           tables[3][d & 255];
}

void t_table_expand(struct t_table_key *key, const uint8_t *bytes, size_t count)
{
    size_t given = count / 4;
    uint8_t constant = 1;

    key->rounds = given + 6;
    for (size_t i = 0; i < given; i++)
        key->words[i] = load_column(bytes + 4 * i);
    for (size_t i = given, place = 0; i < 4 * (key->rounds + 1); i++) {
        uint32_t word = key->words[i - 1];

        if (place == 0) {
            word = rotate_left(substitute(word, word, word, word), 8) ^ (uint32_t)constant << 24;
            constant = times_two(constant);
        } else if (place == 4 && given == 8) {
            word = substitute(word, word, word, word);
        }
        key->words[i] = key->words[i - given] ^ word;
        place = place + 1 == given ? 0 : place + 1;
    }
}

/* Scalars, which the compiler keeps in registers. */
__attribute__((always_inline)) static inline struct state encrypt(const struct t_table_key *key,
                                                                  struct state state)
{
    const uint32_t *round_key = key->words;
    uint32_t a = state.column[0] ^ round_key[0], b = state.column[1] ^ round_key[1];
    uint32_t c = state.column[2] ^ round_key[2], d = state.column[3] ^ round_key[3];

    for (size_t round = 1; round < key->rounds; round++) {
        round_key += 4;

        uint32_t next_a = substitute_and_mix(a, b, c, d) ^ round_key[0];
        uint32_t next_b = substitute_and_mix(b, c, d, a) ^ round_key[1];
        uint32_t next_c = substitute_and_mix(c, d, a, b) ^ round_key[2];

        d = substitute_and_mix(d, a, b, c) ^ round_key[3];
        a = next_a;
        b = next_b;
        c = next_c;
    }
    return add((struct state){{substitute(a, b, c, d), substitute(b, c, d, a),
                               substitute(c, d, a, b), substitute(d, a, b, c)}},
               round_key + 4);
}

static inline struct state incremented(struct state counter)
{
    if (++counter.column[3] == 0 && ++counter.column[2] == 0 && ++counter.column[1] == 0)
        ++counter.column[0];
    return counter;
}

void t_table_ctr(const struct t_table_key *key, uint8_t iv[16], const uint8_t *in, uint8_t *out,
                 size_t bytes)
{
    struct state counter = load(iv);

    for (size_t done = 0; done < bytes; done += BLOCK_BYTES, counter = incremented(counter)) {
        struct state stream = encrypt(key, counter);
        uint8_t last[BLOCK_BYTES];

        if (bytes - done >= BLOCK_BYTES) {
            store(out + done, add(load(in + done), stream.column));
            continue;
        }
        store(last, stream);
        for (size_t i = done; i < bytes; i++)
            out[i] = in[i] ^ last[i - done];
    }
    store(iv, counter);
}

void t_table_cbc_encrypt(const struct t_table_key *key, uint8_t iv[16], const uint8_t *in,
                         uint8_t *out, size_t bytes)
{
    struct state chain = load(iv);

    for (size_t done = 0; done + BLOCK_BYTES <= bytes; done += BLOCK_BYTES) {
        chain = encrypt(key, add(load(in + done), chain.column));
        store(out + done, chain);
    }
    store(iv, chain);
}
