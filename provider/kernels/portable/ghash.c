/* GHASH by integer multiplications, with one reduction for up to MAX_POWERS blocks. */
#include "ghash.h"

#include "carryless.h"
#include "scrub.h"

/* A power costs about two blocks' work, so a key gets one for every four blocks of its input. */
enum { MAX_POWERS = 16, BYTES_PER_POWER = 4 * BLOCK_BYTES };

/* With 32-bit registers, much more is spilled. */
enum { STACK_BYTES = sizeof(size_t) == 8 ? 1280 : 2048 };

/* Karatsuba's operands for a whole element. */
enum { FIRST, SECOND, BOTH, PARTS };

struct multiply_key {
    _Alignas(BLOCK_BYTES) struct hash_key header;
    struct element highest_power;
    uint64_t power_count;
    struct factor powers[MAX_POWERS][PARTS]; /* H, H^2, ... */
};

/* Element i is to be multiplied by H^(i + 1). */
struct group {
    uint64_t words[PARTS][MAX_POWERS];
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

ALWAYS_INLINE struct element multiply_group(const struct multiply_key *key,
                                            const struct group *group, size_t count)
{
    struct wide parts[PARTS];

    for (size_t part = 0; part < PARTS; part++)
        parts[part] = carryless_sum((struct terms){group->words[part], key->powers, part, count});

    struct wide middle = wide_add(parts[BOTH], wide_add(parts[FIRST], parts[SECOND]));
    uint64_t w0 = parts[FIRST].high;
    uint64_t w1 = parts[FIRST].low ^ middle.high;
    uint64_t w2 = parts[SECOND].high ^ middle.low;
    uint64_t w3 = parts[SECOND].low;

    /* The product has 255 bits, and x^0 belongs at the top of 256. */
    return reduce(w0 << 1 | w1 >> 63, w1 << 1 | w2 >> 63, w2 << 1 | w3 >> 63, w3 << 1);
}

static void append_power(struct multiply_key *key, struct element power)
{
    struct factor *parts = key->powers[key->power_count++];

    key->highest_power = power;
    factor_set(&parts[FIRST], power.first);
    factor_set(&parts[SECOND], power.second);
    factor_set(&parts[BOTH], power.first ^ power.second);

    size_t count = (size_t)key->power_count;
    size_t end = offsetof(struct multiply_key, powers) + count * sizeof key->powers[0];

    /* The used part is a whole number of blocks, all of them written. */
    if (end % BLOCK_BYTES != 0) {
        store_le64((uint8_t *)key + end, 0);
        end += sizeof(uint64_t);
    }
    key->header.bytes_used = (uint32_t)end;
    key->header.max_input_bytes =
        count == MAX_POWERS ? UINT32_MAX : (uint32_t)(count + 1) * BYTES_PER_POWER - 1;
}

SCRUBBED static void start_powers(struct multiply_key *key, const block *h)
{
    key->power_count = 0;
    append_power(key, element_load(h->bytes));
}

SCRUBBED static void add_powers(struct multiply_key *key, size_t bytes)
{
    struct group group;

    while (key->header.max_input_bytes < bytes) {
        group_set(&group, 0, key->highest_power);
        append_power(key, multiply_group(key, &group, 1));
    }
}

/* n blocks at once: hash H^n + block[0] H^(n - 1) + ... + block[n - 1]. */
SCRUBBED static void absorb_groups(const struct multiply_key *key, block *hash, const uint8_t *data,
                                   size_t bytes)
{
    struct element sum = element_load(hash->bytes);
    struct group group;

    for (size_t done = 0; done < bytes; done += BLOCK_BYTES) {
        size_t blocks_left = (bytes - done + BLOCK_BYTES - 1) / BLOCK_BYTES;
        size_t count = blocks_left < key->power_count ? blocks_left : (size_t)key->power_count;

        group_set(&group, count - 1, sum);
        for (size_t i = count - 1; i > 0; i--, done += BLOCK_BYTES)
            group_set(&group, i - 1, element_load(data + done));
        sum = element_add(multiply_group(key, &group, count),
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
