/* Decides which generated routine gets which blocks, and grows the key to suit the length. */
#include "ghash.h"

#include "piece.h"
#include "scrub.h"
#include "secret.h"

#include <stdbool.h>

enum {
    /* A power costs as much as four blocks, so a key gets one for every four blocks of its input.
     */
    BYTES_PER_POWER = 4 * BLOCK_BYTES,
    STACK_BYTES = 384,
};

/* From here on, folding repays splitting the matrix and finishing the streams. */
#ifdef __arm__
enum { MIN_BYTES_TO_FOLD = 1024 }; /* each lookup that it saves is two instructions here */
#else
enum { MIN_BYTES_TO_FOLD = 2048 };
#endif

static const block zero;

/* A step of folding takes one block for each stream. */
static size_t step_bytes(const struct shuffle_routines *routines)
{
    return routines->streams * BLOCK_BYTES;
}

static void multiply_by(const struct multiplier *multiplier, block *element,
                        const struct shuffle_routines *routines)
{
    routines->multiply(multiplier, element, zero.bytes, 0, zero.bytes);
}

static void append_power(struct shuffle_key *key, const struct shuffle_routines *routines)
{
    size_t count = (size_t)++key->power_count;
    size_t next_growth = count < SHUFFLE_POWERS ? (count + 1) * BYTES_PER_POWER : MIN_BYTES_TO_FOLD;

    routines->tabulate(key->powers[count - 1].rows, &key->highest_power);
    key->header.bytes_used =
        (uint32_t)(offsetof(struct shuffle_key, powers) + count * sizeof key->powers[0]);
    key->header.max_input_bytes = (uint32_t)next_growth - 1;
}

/* Stores the matrix that multiplies by G = H^streams. Times z = x^8 is a shift by one byte. */
SCRUBBED static void store_diagonals(struct shuffle_key *key,
                                     const struct shuffle_routines *routines)
{
    struct byte_map *main_diagonal = key->diagonals + BLOCK_BYTES;
    block times_z15 = {{[15] = 0x80}};
    block times_z16 = {{0xe1}};

    for (size_t power = SHUFFLE_POWERS; power < routines->streams; power += SHUFFLE_POWERS)
        multiply_by(&key->powers[SHUFFLE_POWERS - 1], &key->highest_power, routines);

    /*
     * Row r of the multiplier for G z^n is diagonal r - n. Only row 0 differs, since the reduction
     * lands there, so each call below overwrites row 0 of the call before.
     */
    routines->tabulate(main_diagonal, &key->highest_power);
    multiply_by((const struct multiplier *)main_diagonal, &times_z15, routines);
    multiply_by((const struct multiplier *)main_diagonal, &times_z16, routines);
    routines->tabulate(main_diagonal - 15, &times_z15);
    routines->tabulate(main_diagonal - 16, &times_z16);
    key->header = (struct hash_key){.bytes_used = sizeof *key, .max_input_bytes = UINT32_MAX};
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
        store_diagonals(key, routines);
        scrub(STACK_BYTES);
    }
}

SCRUBBED_LEAF static void load_padded(block *padded, const uint8_t *data, size_t bytes)
{
    padded->whole = block_from_bytes(data, bytes);
}

static void pad_block(block *padded, const uint8_t *data, size_t bytes)
{
    load_padded(padded, data, bytes);
    scrub_after_leaf();
}

static void absorb_groups(const struct shuffle_key *key, block *hash, const uint8_t *data,
                          size_t bytes, const struct shuffle_routines *routines)
{
    /* A key that lacks some powers has seen only short inputs, and gets one group a call. */
    size_t call_bytes =
        key->power_count < SHUFFLE_POWERS ? (size_t)key->power_count * BLOCK_BYTES : SIZE_MAX;

    for (; bytes > call_bytes; data += call_bytes, bytes -= call_bytes)
        routines->multiply(key->powers, hash, data, call_bytes / BLOCK_BYTES - 1,
                           data + call_bytes - BLOCK_BYTES);

    size_t blocks = (bytes - 1) / BLOCK_BYTES;
    const uint8_t *last = data + blocks * BLOCK_BYTES;

    if (bytes % BLOCK_BYTES == 0) {
        routines->multiply(key->powers, hash, data, blocks, last);
    } else {
        block padded;

        pad_block(&padded, last, bytes % BLOCK_BYTES);
        routines->multiply(key->powers, hash, data, blocks, padded.bytes);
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

    routines->fold(key, streams, hash, data, steps - 1);
    secret_wipe(hash, sizeof *hash);
    absorb_groups(key, hash, (const uint8_t *)streams, step_bytes(routines), routines);
    secret_wipe(streams, step_bytes(routines));
    return steps * step_bytes(routines) - BLOCK_BYTES;
}

void shuffle_absorb(const struct hash_key *header, block *hash, const uint8_t *data, size_t bytes,
                    const struct shuffle_routines *routines)
{
    const struct shuffle_key *key = (const struct shuffle_key *)header;
    bool has_diagonals = header->max_input_bytes == UINT32_MAX;
    size_t done = 0;

    if (has_diagonals && bytes >= MIN_BYTES_TO_FOLD)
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
        block padded;

        pad_block(&padded, data + bytes - tail, tail);
        absorb_blocks(key, hash, padded.bytes, 1);
        secret_wipe(&padded, sizeof padded);
    }
}
