/*
 * A wrapped key is a semiblock A, which starts as the IV, and the text's semiblocks R[1] to R[n].
 * Six passes go over the text, and step t = 1, 2, ... 6n does this to A and the next R:
 *
 *     A | R = AES(A | R),  then  A ^= t
 *
 * Unwrapping takes the steps back, and checks that A ends as the IV. In both directions one AES
 * follows the last with only a number XORed onto A. So the kernel is handed blocks of t | R, in the
 * order of the steps, and carries A from each to the next.
 */
#include "wrap.h"

#include "piece.h"
#include "scrub.h"
#include "tls_padding.h"
#include "verdict.h"

enum { PASSES = 6, STACK_BYTES = 512 };

/* Few enough that the CPU gathers the next batch while the last steps of this one still run. */
enum { BATCH_BLOCKS = 20 };

/* What the kernel works on. */
struct workspace {
    struct chain_state a; /* in the first half */
    block work[BATCH_BLOCKS];
};

static uint64_t load_semiblock(const uint8_t *text, size_t i)
{
    return load_le64(text + i * SEMIBLOCK_BYTES);
}

/* Volatile, or a compiler may call memmove, which leaves secrets in other registers. */
static void store_semiblock(uint8_t *text, size_t i, uint64_t value)
{
    *(volatile unaligned_u64 *)(text + i * SEMIBLOCK_BYTES) = LITTLE_ENDIAN_64(value);
}

static void move_semiblocks(uint8_t *to, const uint8_t *from, size_t count)
{
    bool goes_backwards = (uintptr_t)to > (uintptr_t)from;

    for (size_t i = 0; i < count; i++) {
        size_t at = goes_backwards ? count - 1 - i : i;

        store_semiblock(to, at, load_semiblock(from, at));
    }
}

/* The semiblock that spells a number, big-endian. */
static uint64_t semiblock_of(uint64_t number)
{
    return __builtin_bswap64(number);
}

/* With padding, a text of one semiblock takes a single AES, and no number. */
static uint64_t last_step(size_t count)
{
    return count == 1 ? 0 : (uint64_t)PASSES * count;
}

/* Returns A. When wrapping, the last step's number has yet to be XORed onto it. */
ALWAYS_INLINE uint64_t run_steps(struct keys *keys, struct workspace *space, uint64_t a,
                                 uint8_t *text, size_t count, enum direction direction)
{
    enum aes_operation operation =
        keys_direction(keys) == ENCRYPT ? AES_WRAP_ENCRYPT : AES_WRAP_DECRYPT;
    uint64_t t = direction == ENCRYPT ? 0 : last_step(count);
    uint8_t *work = (uint8_t *)space->work;

    space->a.chain.whole = block_from_le(a, 0);
    for (size_t pass = 0; pass < (count == 1 ? 1 : PASSES); pass++)
        for (size_t done = 0; done < count; done += BATCH_BLOCKS) {
            size_t steps = smaller(count - done, BATCH_BLOCKS);

            for (size_t i = 0, step = done; i < steps; i++, step++)
                space->work[i].whole =
                    direction == ENCRYPT
                        ? block_from_le(semiblock_of(t++), load_semiblock(text, step))
                        : block_from_le(semiblock_of(t--), load_semiblock(text, count - 1 - step));
            keys_run(keys, operation, &space->a, work, work, steps * BLOCK_BYTES);
            for (size_t i = 0, step = done; i < steps; i++, step++)
                store_semiblock(text, direction == ENCRYPT ? step : count - 1 - step,
                                load_semiblock(space->work[i].bytes, 1));
        }
    return load_semiblock(space->a.chain.bytes, 0);
}

/* With padding, only its first four bytes. */
static uint64_t iv_of(const struct wrap_message *message)
{
    static const uint8_t plain[] = {0xa6, 0xa6, 0xa6, 0xa6, 0xa6, 0xa6, 0xa6, 0xa6};
    static const uint8_t padded[] = {0xa6, 0x59, 0x59, 0xa6};

    if (message->is_padded)
        return load_le32(message->iv != NULL ? message->iv : padded);
    return load_le64(message->iv != NULL ? message->iv : plain);
}

SCRUBBED static void seal(const struct wrap_message *message, struct workspace *space)
{
    size_t bytes = message->in_bytes, extra = bytes % SEMIBLOCK_BYTES;
    size_t count = bytes / SEMIBLOCK_BYTES;
    uint8_t *text = message->out + SEMIBLOCK_BYTES;
    uint64_t a = iv_of(message) | (message->is_padded ? semiblock_of(bytes) : 0);
    uint64_t partial = extra != 0 ? piece_load(message->in + bytes - extra, extra).low : 0;

    move_semiblocks(text, message->in, count);
    if (extra != 0)
        store_semiblock(text, count++, partial);
    a = run_steps(message->keys, space, a, text, count, ENCRYPT);
    store_semiblock(message->out, 0, a ^ semiblock_of(last_step(count)));
}

/* Gives 0 if `padding` is less than a semiblock, and so many bytes at the end of `last` are zero.
 */
static uint64_t wrong_padding(const uint8_t *last, uint64_t padding)
{
    uint64_t wrong = padding / SEMIBLOCK_BYTES;

    for (size_t i = 0; i < SEMIBLOCK_BYTES - 1; i++)
        wrong |= last[SEMIBLOCK_BYTES - 1 - i] & mask_if_below(i, padding % SEMIBLOCK_BYTES);
    return wrong;
}

SCRUBBED static size_t open_and_check(const struct wrap_message *message, struct workspace *space)
{
    size_t bytes = message->in_bytes - SEMIBLOCK_BYTES, count = bytes / SEMIBLOCK_BYTES;
    uint8_t *text = message->out;
    uint64_t iv = iv_of(message), a = load_semiblock(message->in, 0);

    move_semiblocks(text, message->in + SEMIBLOCK_BYTES, count);

    uint64_t wrong = run_steps(message->keys, space, a, text, count, DECRYPT) ^ iv, padding = 0;

    /* One verdict covers the IV, the length and the padding, so none tells which was wrong. */
    if (message->is_padded) {
        padding = bytes - (uint32_t)semiblock_of(wrong);
        wrong = (uint32_t)wrong | wrong_padding(text + bytes - SEMIBLOCK_BYTES, padding);
    }
    if (publish_verdict(wrong))
        return bytes - publish_length(padding);
    for (size_t i = 0; i < count; i++)
        store_semiblock(text, i, 0);
    return 0;
}

static void wipe_workspace(struct workspace *space, size_t in_bytes)
{
    size_t steps = smaller(round_up(in_bytes, SEMIBLOCK_BYTES) / SEMIBLOCK_BYTES, BATCH_BLOCKS);

    secret_wipe(space, offsetof(struct workspace, work) + steps * BLOCK_BYTES);
}

size_t wrap_seal(const struct wrap_message *message)
{
    struct workspace space;

    seal(message, &space);
    scrub(STACK_BYTES);
    wipe_workspace(&space, message->in_bytes);
    return wrapped_bytes(message->in_bytes);
}

size_t wrap_open(const struct wrap_message *message)
{
    struct workspace space;
    size_t bytes = open_and_check(message, &space);

    scrub(STACK_BYTES);
    wipe_workspace(&space, message->in_bytes);
    return bytes;
}
