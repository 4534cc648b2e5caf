#include "reference.h"

#include <string.h>

static const block zero;

static uint8_t xtime(uint8_t x)
{
    return (uint8_t)(x << 1 ^ (x >> 7) * 0x1b);
}

static uint8_t rotate_byte(uint8_t x, int bits)
{
    return (uint8_t)(x << bits | x >> (8 - bits));
}

static uint8_t affine_map(uint8_t x)
{
    return x ^ rotate_byte(x, 1) ^ rotate_byte(x, 2) ^ rotate_byte(x, 3) ^ rotate_byte(x, 4) ^ 0x63;
}

static uint8_t sbox[256], inverse_sbox[256];

/* The powers of 3 are all the units of the field, and 3^i is the inverse of 3^(255 - i). */
__attribute__((constructor)) static void compute_sbox(void)
{
    uint8_t powers[256] = {1};

    for (size_t i = 1; i < 256; i++)
        powers[i] = powers[i - 1] ^ xtime(powers[i - 1]);
    sbox[0] = affine_map(0);
    for (size_t i = 0; i < 255; i++)
        sbox[powers[i]] = affine_map(powers[255 - i]);
    for (size_t i = 0; i < 256; i++)
        inverse_sbox[sbox[i]] = (uint8_t)i;
}

void reference_expand_key(struct reference_key *key, const uint8_t *material, size_t key_bytes)
{
    uint8_t *schedule = key->schedule;
    uint8_t round_constant = 1;

    key->rounds = key_bytes / 4 + 6;
    memcpy(schedule, material, key_bytes);
    for (size_t at = key_bytes; at < (key->rounds + 1) * BLOCK_BYTES; at += 4) {
        size_t rotation = at % key_bytes == 0;
        int substitutes = rotation == 1 || (key_bytes == 32 && at % key_bytes == 16);

        for (size_t i = 0; i < 4; i++) {
            uint8_t byte = schedule[at - 4 + (i + rotation) % 4];

            schedule[at + i] = schedule[at - key_bytes + i] ^ (substitutes ? sbox[byte] : byte);
        }
        if (rotation == 1) {
            schedule[at] ^= round_constant;
            round_constant = xtime(round_constant);
        }
    }
}

static block sub_bytes_and_shift_rows(block state)
{
    block next;

    for (size_t column = 0; column < 4; column++)
        for (size_t row = 0; row < 4; row++)
            next.bytes[4 * column + row] = sbox[state.bytes[4 * ((column + row) % 4) + row]];
    return next;
}

static block mix_columns(block state)
{
    block next;

    for (size_t column = 0; column < 4; column++) {
        const uint8_t *s = state.bytes + 4 * column;

        for (size_t row = 0; row < 4; row++)
            next.bytes[4 * column + row] = xtime(s[row] ^ s[(row + 1) % 4]) ^ s[(row + 1) % 4] ^
                                           s[(row + 2) % 4] ^ s[(row + 3) % 4];
    }
    return next;
}

static block add_bytes(block sum, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count && i < BLOCK_BYTES; i++)
        sum.bytes[i] ^= bytes[i];
    return sum;
}

block reference_encrypt(const struct reference_key *key, block input)
{
    block state = add_bytes(input, key->schedule, BLOCK_BYTES);

    for (size_t round = 1; round <= key->rounds; round++) {
        state = sub_bytes_and_shift_rows(state);
        if (round < key->rounds)
            state = mix_columns(state);
        state = add_bytes(state, key->schedule + round * BLOCK_BYTES, BLOCK_BYTES);
    }
    return state;
}

static block inverse_shift_rows_and_sub_bytes(block state)
{
    block next;

    for (size_t column = 0; column < 4; column++)
        for (size_t row = 0; row < 4; row++)
            next.bytes[4 * ((column + row) % 4) + row] =
                inverse_sbox[state.bytes[4 * column + row]];
    return next;
}

block reference_decrypt(const struct reference_key *key, block input)
{
    block state = input;

    for (size_t round = key->rounds; round >= 1; round--) {
        state = add_bytes(state, key->schedule + round * BLOCK_BYTES, BLOCK_BYTES);
        /* Four MixColumns are the identity, so three are its inverse. */
        if (round < key->rounds)
            state = mix_columns(mix_columns(mix_columns(state)));
        state = inverse_shift_rows_and_sub_bytes(state);
    }
    return add_bytes(state, key->schedule, BLOCK_BYTES);
}

static void increment(block *counter, size_t counter_bytes)
{
    for (size_t i = 1; i <= counter_bytes; i++)
        if (++counter->bytes[BLOCK_BYTES - i] != 0)
            break;
}

void reference_ctr(const struct reference_key *key, block *counter, size_t counter_bytes,
                   const uint8_t *in, uint8_t *out, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += BLOCK_BYTES) {
        block keystream = reference_encrypt(key, *counter);

        increment(counter, counter_bytes);
        for (size_t i = 0; i < BLOCK_BYTES && at + i < bytes; i++)
            out[at + i] = in[at + i] ^ keystream.bytes[i];
    }
}

static block from_halves(uint64_t first, uint64_t second)
{
    block whole;

    store_be64(whole.bytes, first);
    store_be64(whole.bytes + 8, second);
    return whole;
}

block reference_multiply(block x, block y)
{
    uint64_t z[2] = {0, 0};
    uint64_t v[2] = {load_be64(y.bytes), load_be64(y.bytes + 8)};

    for (size_t i = 0; i < 128; i++) {
        uint64_t bit = (uint64_t)(x.bytes[i / 8] >> (7 - i % 8)) & 1;
        uint64_t overflow = v[1] & 1;

        z[0] ^= bit * v[0];
        z[1] ^= bit * v[1];
        v[1] = v[1] >> 1 | v[0] << 63;
        v[0] = v[0] >> 1 ^ overflow * (UINT64_C(0xe1) << 56);
    }
    return from_halves(z[0], z[1]);
}

block reference_ghash(block h, block hash, const uint8_t *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += BLOCK_BYTES)
        hash = reference_multiply(add_bytes(hash, data + at, bytes - at), h);
    return hash;
}

static block hash_with_lengths(block h, const uint8_t *aad, size_t aad_bytes, const uint8_t *text,
                               size_t text_bytes)
{
    block lengths = from_halves(8 * (uint64_t)aad_bytes, 8 * (uint64_t)text_bytes);
    block hash = reference_ghash(h, zero, aad, aad_bytes);

    hash = reference_ghash(h, hash, text, text_bytes);
    return reference_ghash(h, hash, lengths.bytes, BLOCK_BYTES);
}

block reference_gcm_seal(const struct reference_key *key, const struct reference_message *message,
                         uint8_t *ciphertext)
{
    block h = reference_encrypt(key, zero);
    block first = message->iv_bytes == 12
                      ? add_bytes(from_halves(0, 1), message->iv, 12)
                      : hash_with_lengths(h, NULL, 0, message->iv, message->iv_bytes);
    block counter = first;

    increment(&counter, 4);
    reference_ctr(key, &counter, 4, message->plaintext, ciphertext, message->text_bytes);

    block hash =
        hash_with_lengths(h, message->aad, message->aad_bytes, ciphertext, message->text_bytes);

    return add_bytes(reference_encrypt(key, first), hash.bytes, BLOCK_BYTES);
}

/* x^(2^128 - 2) */
static block invert(block x)
{
    block inverse = {.bytes = {0x80}};

    for (size_t i = 1; i < 128; i++) {
        x = reference_multiply(x, x);
        inverse = reference_multiply(inverse, x);
    }
    return inverse;
}

/* Solves first_counter = (iv * H + lengths) * H. */
block reference_iv_for_counter(const struct reference_key *key, block first_counter)
{
    block inverse = invert(reference_encrypt(key, zero));
    block lengths = from_halves(0, 128);

    return reference_multiply(
        add_bytes(reference_multiply(first_counter, inverse), lengths.bytes, BLOCK_BYTES), inverse);
}
