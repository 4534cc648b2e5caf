#include "xts.h"

#include "kept.h"
#include "piece.h"
#include "scrub.h"
#include "verdict.h"

enum { STACK_BYTES = 256 };

void xts_set_key(struct keys *keys, const uint8_t *material, size_t key_bytes)
{
    DATA_INDEPENDENT_TIMING();
    size_t half = key_bytes / 2;

    keys_set(keys, material, half);
    keys->kernel->aes->expand_key(second_key(keys), material + half, half);
}

SCRUBBED static int compare_halves(const uint8_t *material, size_t half)
{
    uint64_t difference = 0;

    for (size_t i = 0; i < half; i += 8)
        difference |= secret_barrier(load_le64(material + i) ^ load_le64(material + half + i));
    return publish_verdict(difference);
}

bool xts_halves_are_equal(const uint8_t *material, size_t key_bytes)
{
    DATA_INDEPENDENT_TIMING();
    bool are_equal = compare_halves(material, key_bytes / 2);

    scrub(STACK_BYTES);
    return are_equal;
}

/* Times x, with the block as a little-endian number. */
static block_vector next_tweak(const block *tweak)
{
    uint64_t low = load_le64(tweak->bytes), high = load_le64(tweak->bytes + 8);

    return block_from_le(low << 1 ^ (secret_barrier(0 - (high >> 63)) & 0x87),
                         high << 1 | low >> 63);
}

/* For a single block, ECB answers sooner than the kernel's XTS. */
ALWAYS_INLINE block_vector crypt_block(struct keys *keys, enum aes_operation ecb,
                                       block_vector tweak, block_vector input)
{
    block work = {.whole = input ^ tweak};

    keys_run(keys, ecb, NULL, work.bytes, work.bytes, BLOCK_BYTES);
    return work.whole ^ tweak;
}

/*
 * Finishes a unit that has `extra` bytes after its last whole block, to which `in` and `out` point.
 * That block's result gives its start to the output's end, takes the extra input in its place, and
 * goes through AES again. Encryption has done the block already; decryption does it here, since it
 * takes the two tweaks in reverse order.
 */
SCRUBBED static void steal(struct keys *keys, enum aes_operation operation, const block *tweak,
                           const uint8_t *in, uint8_t *out, size_t extra)
{
    enum aes_operation ecb = operation == AES_XTS_ENCRYPT ? AES_ECB_ENCRYPT : AES_ECB_DECRYPT;
    block_vector last_input = block_from_bytes(in + BLOCK_BYTES, extra);
    block_vector result = operation == AES_XTS_ENCRYPT
                              ? load_block(out)
                              : crypt_block(keys, ecb, next_tweak(tweak), load_block(in));

    piece_store(out + BLOCK_BYTES, extra, piece_of(result));
    store_block(out,
                crypt_block(keys, ecb, tweak->whole, last_input | (result & ~start_mask(extra))));
}

OUT_OF_LINE void crypt_with_stealing(struct keys *keys, enum aes_operation operation, block *tweak,
                                     const uint8_t *in, uint8_t *out, size_t bytes)
{
    size_t extra = bytes % BLOCK_BYTES;
    size_t last = bytes - extra - BLOCK_BYTES;
    size_t plain = operation == AES_XTS_DECRYPT ? last : last + BLOCK_BYTES;

    if (plain != 0)
        keys_run(keys, operation, tweak, in, out, plain);
    steal(keys, operation, tweak, in + last, out + last, extra);
    scrub(STACK_BYTES);
}

void xts_crypt(struct keys *keys, const block *first_tweak, const uint8_t *in, uint8_t *out,
               size_t bytes)
{
    DATA_INDEPENDENT_TIMING();
    enum aes_operation operation =
        keys_direction(keys) == ENCRYPT ? AES_XTS_ENCRYPT : AES_XTS_DECRYPT;
    block tweak = {.whole = first_tweak->whole}; /* the kernel advances it */

    if (RARELY(bytes % BLOCK_BYTES != 0)) {
        crypt_with_stealing(keys, operation, &tweak, in, out, bytes);
    } else {
        keys_run(keys, operation, &tweak, in, out, bytes);
        scrub_after_leaf(); /* the tweak was copied through a register */
    }
    secret_wipe(&tweak, sizeof tweak);
}
