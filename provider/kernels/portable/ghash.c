/*
 * GHASH by integer multiplications. carryless.h makes a product of 64-bit words from 9 of them, and
 * Karatsuba's method over an element's two words brings a block to 27. Up to MAX_POWERS blocks
 * share one reduction. Some small cores finish a multiplication early if an operand is small, which
 * no test here can see. On those the setting `ghash = masked` multiplies nothing.
 */
#include "ghash.h"

#include "carryless.h"
#include "scrub.h"

/* A power takes time to make, so a key gets one for every two blocks of its longest input. */
enum { MAX_POWERS = 6, BYTES_PER_POWER = 2 * BLOCK_BYTES };

/* With 32-bit registers, much more is spilled. */
enum { STACK_BYTES = sizeof(size_t) == 8 ? 1024 : 1792 };

/* Karatsuba's operands for a whole element. */
enum { FIRST, SECOND, BOTH, OPERANDS };

/* A power of H, split up for multiplying. That makes it twenty times as large. */
typedef struct factor split_power[OPERANDS];

struct multiply_key {
    _Alignas(BLOCK_BYTES) struct hash_key header;
    uint64_t power_count;
    struct element highest_power;
    split_power powers[MAX_POWERS]; /* H, H^2, ... */
};

/* Element i is to be multiplied by H^(i + 1). */
struct group {
    uint64_t words[OPERANDS][MAX_POWERS];
};

ALWAYS_INLINE void group_set(struct group *group, size_t i, struct element a)
{
    group->words[FIRST][i] = a.first;
    group->words[SECOND][i] = a.second;
    group->words[BOTH][i] = a.first ^ a.second;
}

/* Applies x^128 = 1 + x + x^2 + x^7 to a product whose lowest degrees are in w0. */
ALWAYS_INLINE struct element reduce(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3)
{
    w2 ^= w3 << 63 ^ w3 << 62 ^ w3 << 57;
    w1 ^= w2 << 63 ^ w2 << 62 ^ w2 << 57;
    return (struct element){w0 ^ w2 ^ w2 >> 1 ^ w2 >> 2 ^ w2 >> 7,
                            w1 ^ w3 ^ w3 >> 1 ^ w3 >> 2 ^ w3 >> 7};
}

ALWAYS_INLINE struct element multiply_group(const split_power *powers, const struct group *group,
                                            size_t count)
{
    struct wide by_operand[OPERANDS];

    for (size_t operand = 0; operand < OPERANDS; operand++)
        by_operand[operand] =
            carryless_sum((struct terms){group->words[operand], powers, operand, count});

    struct wide middle =
        wide_add(by_operand[BOTH], wide_add(by_operand[FIRST], by_operand[SECOND]));
    uint64_t w0 = by_operand[FIRST].high;
    uint64_t w1 = by_operand[FIRST].low ^ middle.high;
    uint64_t w2 = by_operand[SECOND].high ^ middle.low;
    uint64_t w3 = by_operand[SECOND].low;

    /* The product has 255 bits, and x^0 belongs at the top of 256. */
    return reduce(w0 << 1 | w1 >> 63, w1 << 1 | w2 >> 63, w2 << 1 | w3 >> 63, w3 << 1);
}

static void split(split_power by_operand, struct element power)
{
    factor_set(&by_operand[FIRST], power.first);
    factor_set(&by_operand[SECOND], power.second);
    factor_set(&by_operand[BOTH], power.first ^ power.second);
}

static void append_power(struct multiply_key *key, struct element power)
{
    size_t count = (size_t)++key->power_count;

    key->highest_power = power;
    split(key->powers[count - 1], power);
    key->header.max_input_bytes =
        count == MAX_POWERS ? UINT32_MAX : (uint32_t)count * BYTES_PER_POWER;
}

SCRUBBED static void start_powers(struct multiply_key *key, const block *h)
{
    secret_wipe(key, sizeof *key);
    key->header.bytes_used = sizeof *key;
    append_power(key, element_load(h->bytes));
}

SCRUBBED static void add_powers(struct multiply_key *key, size_t bytes)
{
    struct group group;

    while (key->header.max_input_bytes < bytes) {
        group_set(&group, 0, key->highest_power);
        append_power(key, multiply_group((const split_power *)key->powers, &group, 1));
    }
}

/* n blocks at once: hash H^n + block[0] H^(n - 1) + ... + block[n - 1]. */
SCRUBBED static void absorb_groups(const struct multiply_key *key, block *hash, const uint8_t *data,
                                   size_t bytes)
{
    struct element sum = element_load(hash->bytes);
    struct group group;

    for (size_t done = 0; done < bytes; done += BLOCK_BYTES) {
        size_t count =
            smaller((bytes - done + BLOCK_BYTES - 1) / BLOCK_BYTES, (size_t)key->power_count);

        group_set(&group, count - 1, sum);
        for (size_t i = count - 1; i > 0; i--, done += BLOCK_BYTES)
            group_set(&group, i - 1, element_load(data + done));
        sum = element_add(multiply_group(key->powers, &group, count),
                          element_load_padded(data + done, bytes - done));
    }
    element_store(hash, sum);
}

static void set_key(struct hash_key *key, const block *h)
{
    start_powers((struct multiply_key *)key, h);
    scrub(STACK_BYTES);
}

static void extend(struct hash_key *key, size_t bytes)
{
    add_powers((struct multiply_key *)key, bytes);
    scrub(STACK_BYTES);
}

static void absorb(const struct hash_key *key, block *hash, const uint8_t *data, size_t bytes)
{
    absorb_groups((const struct multiply_key *)key, hash, data, bytes);
    scrub(STACK_BYTES);
}

const struct ghash_part ghash_portable = {
    .name = "multiply",
    .key_size = sizeof(struct multiply_key),
    .key_alignment = _Alignof(struct multiply_key),
    .set_key = set_key,
    .extend = extend,
    .absorb = absorb,
};
