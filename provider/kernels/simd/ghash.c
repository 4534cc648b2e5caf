/* Decides which generated routine gets which blocks, and grows the key to suit the length. */
#include "ghash.h"

#include "scrub.h"
#include "secret.h"

#include <stdbool.h>

enum {
    /* A power costs about four lone blocks, so a key gets one for every four of its input. */
    BYTES_PER_POWER = 4 * BLOCK_BYTES,
    /* A step is one block for each stream. Folding leaves one step's worth. */
    MIN_STEPS_TO_FOLD = 2,
    /* About here, one message saves what the leaves cost to build. */
    MIN_STEPS_FOR_LEAVES = 4,
    DIAGONALS = 2 * BLOCK_BYTES - 1,
    SCRATCH_MAPS = 9 * (DIAGONALS / 4),
    STACK_BYTES = SCRATCH_MAPS * sizeof(struct byte_map) + 768,
};

static const block zero;

static size_t step_bytes(const struct shuffle_routines *routines)
{
    return routines->streams * BLOCK_BYTES;
}

static void multiply_by(const struct multiplier *multiplier, block *element,
                        const struct shuffle_routines *routines)
{
    routines->multiply(multiplier, element, zero.bytes + BLOCK_BYTES, 0, zero.bytes);
}

static void append_power(struct shuffle_key *key, const struct shuffle_routines *routines)
{
    size_t count = (size_t)++key->power_count;

    routines->tabulate(key->powers[count - 1].rows, &key->highest_power);
    key->header.bytes_used =
        (uint32_t)(offsetof(struct shuffle_key, powers) + count * sizeof key->powers[0]);
    key->header.max_input_bytes =
        (uint32_t)(count < SHUFFLE_POWERS ? (count + 1) * BYTES_PER_POWER - 1
                                          : MIN_STEPS_FOR_LEAVES * step_bytes(routines) - 1);
}

static void add_maps(struct byte_map *sum, const struct byte_map *a, const struct byte_map *b)
{
    sum->low.whole = a->low.whole ^ b->low.whole;
    sum->high.whole = a->high.whole ^ b->high.whole;
}

/*
 * One level of Karatsuba: each of `count` matrices, given by its diagonals, becomes the half-size
 * matrices A, B and M of perlasm/ghash/Streams.pm. The last level may work in place.
 */
static void split_matrices(struct byte_map *to, const struct byte_map *from, size_t count,
                           size_t diagonals)
{
    size_t half = diagonals / 2;

    for (; count > 0; count--, from += diagonals, to += 3 * half) {
        for (size_t i = 0; i < half; i++) {
            struct byte_map middle = from[2 * i + 1];

            add_maps(&to[i], &from[2 * i], &middle);
            add_maps(&to[half + i], &from[2 * i + 2], &middle);
            to[2 * half + i] = middle;
        }
    }
}

/* Splits the matrix of G = H^streams. Times z = x^8 is a shift by one byte. */
SCRUBBED static void store_leaves(struct shuffle_key *key, const struct shuffle_routines *routines)
{
    struct byte_map scratch[SCRATCH_MAPS];
    struct byte_map *main_diagonal = scratch + BLOCK_BYTES;
    block times_z15 = {{[15] = 0x80}};
    block times_z16 = {{0xe1}};

    for (size_t power = SHUFFLE_POWERS; power < routines->streams; power += SHUFFLE_POWERS)
        multiply_by(&key->powers[SHUFFLE_POWERS - 1], &key->highest_power, routines);

    /* Row r for G z^n is diagonal r - n, except row 0, which the next one overwrites. */
    routines->tabulate(main_diagonal, &key->highest_power);
    multiply_by((const struct multiplier *)main_diagonal, &times_z15, routines);
    multiply_by((const struct multiplier *)main_diagonal, &times_z16, routines);
    routines->tabulate(main_diagonal - 15, &times_z15);
    routines->tabulate(main_diagonal - 16, &times_z16);

    split_matrices(key->leaves, main_diagonal - 15, 1, DIAGONALS);
    split_matrices(scratch, key->leaves, 3, DIAGONALS / 2);
    split_matrices(key->leaves, scratch, 9, DIAGONALS / 4);
    split_matrices(key->leaves, key->leaves, 27, DIAGONALS / 8);
    key->header =
        (struct hash_key){.bytes_used = offsetof(struct shuffle_key, leaves) + sizeof key->leaves,
                          .max_input_bytes = UINT32_MAX};
}

void shuffle_set_key(struct hash_key *header, const block *h,
                     const struct shuffle_routines *routines)
{
    struct shuffle_key *key = (struct shuffle_key *)header;

    key->power_count = 0;
    key->highest_power.whole = h->whole;
    append_power(key, routines);
    scrub(0);
}

void shuffle_extend(struct hash_key *header, size_t bytes, const struct shuffle_routines *routines)
{
    struct shuffle_key *key = (struct shuffle_key *)header;

    while (header->max_input_bytes < bytes && key->power_count < SHUFFLE_POWERS) {
        multiply_by(key->powers, &key->highest_power, routines);
        append_power(key, routines);
    }
    if (header->max_input_bytes < bytes) {
        store_leaves(key, routines);
        scrub(STACK_BYTES);
    }
}

static void absorb_groups(const struct shuffle_key *key, block *hash, const uint8_t *data,
                          size_t bytes, const struct shuffle_routines *routines)
{
    size_t group_bytes = (size_t)key->power_count * BLOCK_BYTES;

    for (; bytes > group_bytes; data += group_bytes, bytes -= group_bytes) {
        const uint8_t *last = data + group_bytes - BLOCK_BYTES;

        routines->multiply(key->powers, hash, last, group_bytes / BLOCK_BYTES - 1, last);
    }

    size_t blocks = (bytes - 1) / BLOCK_BYTES;
    const uint8_t *last = data + blocks * BLOCK_BYTES;

    if (bytes % BLOCK_BYTES == 0) {
        routines->multiply(key->powers, hash, last, blocks, last);
    } else {
        block padded = {.whole = block_from_bytes(last, bytes % BLOCK_BYTES)};

        routines->multiply(key->powers, hash, last, blocks, padded.bytes);
        secret_wipe(&padded, sizeof padded);
    }
}

/* Returns how many bytes it absorbed. Not inlined, so that short inputs need no aligned frame. */
__attribute__((noinline)) static size_t absorb_steps(const struct shuffle_key *key, block *hash,
                                                     const uint8_t *data, size_t bytes,
                                                     const struct shuffle_routines *routines)
{
    _Alignas(KEY_ALIGNMENT) block streams[SHUFFLE_MAX_STREAMS];
    size_t steps = (bytes + BLOCK_BYTES) / step_bytes(routines);

    routines->fold(key->leaves, streams, hash, data, steps - 1);
    secret_wipe(hash, sizeof *hash);
    absorb_groups(key, hash, (const uint8_t *)streams, step_bytes(routines), routines);
    secret_wipe(streams, step_bytes(routines));
    return steps * step_bytes(routines) - BLOCK_BYTES;
}

void shuffle_absorb(const struct hash_key *header, block *hash, const uint8_t *data, size_t bytes,
                    const struct shuffle_routines *routines)
{
    const struct shuffle_key *key = (const struct shuffle_key *)header;
    bool has_leaves = header->max_input_bytes == UINT32_MAX;
    size_t done = 0;

    if (has_leaves && bytes >= MIN_STEPS_TO_FOLD * step_bytes(routines))
        done = absorb_steps(key, hash, data, bytes, routines);
    if (done < bytes)
        absorb_groups(key, hash, data + done, bytes - done, routines);
}

void ghash_absorb_padded(const struct hash_key *key, block *hash, const uint8_t *data, size_t bytes,
                         ghash_blocks_fn *absorb_blocks)
{
    size_t tail = bytes % BLOCK_BYTES;

    if (bytes >= BLOCK_BYTES)
        absorb_blocks(key, hash, data, bytes / BLOCK_BYTES);
    if (tail != 0) {
        block padded = {.whole = block_from_bytes(data + bytes - tail, tail)};

        absorb_blocks(key, hash, padded.bytes, 1);
        secret_wipe(&padded, sizeof padded);
    }
}
