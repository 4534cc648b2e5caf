#include "xts.h"

#include "kept.h"
#include "piece.h"
#include "scrub.h"
#include "verdict.h"

enum { STACK_BYTES = 256 };

void xts_set_key(struct keys *keys, const uint8_t *material, size_t key_bytes)
{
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
    bool are_equal = compare_halves(material, key_bytes / 2);

    scrub(STACK_BYTES);
    return are_equal;
}

SCRUBBED_LEAF static void copy_tweak(block *copy, const block *tweak)
{
    copy->whole = tweak->whole;
}

/* Times x, with the block as a little-endian number. */
SCRUBBED_LEAF static void find_next_tweak(block *next, const block *tweak)
{
    uint64_t low = load_le64(tweak->bytes), high = load_le64(tweak->bytes + 8);

    next->whole =
        block_from_le(low << 1 ^ (secret_barrier(0 - (high >> 63)) & 0x87), high << 1 | low >> 63);
}

/* The block at `out` gives its start to the bytes after it, and takes their input in its place. */
SCRUBBED_LEAF static void steal(uint8_t *out, const uint8_t *extra_input, size_t extra)
{
    block_vector input = block_from_bytes(extra_input, extra), result = load_block(out);

    piece_store(out + BLOCK_BYTES, extra, piece_of(result));
    store_block(out, input | (result & ~start_mask(extra)));
}

/*
 * For a unit with extra bytes after its last whole block. That block goes through AES twice, before
 * and after the stealing. Decryption takes its two tweaks in reverse order.
 */
OUT_OF_LINE void crypt_with_stealing(struct keys *keys, enum aes_operation operation, block *tweak,
                                     const uint8_t *in, uint8_t *out, size_t bytes)
{
    size_t extra = bytes % BLOCK_BYTES, whole = bytes - extra, last = whole - BLOCK_BYTES;

    if (operation == AES_XTS_ENCRYPT) {
        keys_run(keys, operation, tweak, in, out, whole);
    } else {
        block next;

        if (last != 0)
            keys_run(keys, operation, tweak, in, out, last);
        find_next_tweak(&next, tweak);
        scrub_after_leaf();
        keys_run(keys, operation, &next, in + last, out + last, BLOCK_BYTES);
        secret_wipe(&next, sizeof next);
    }
    steal(out + last, in + whole, extra);
    scrub_after_leaf();
    keys_run(keys, operation, tweak, out + last, out + last, BLOCK_BYTES);
}

void xts_crypt(struct keys *keys, const block *first_tweak, const uint8_t *in, uint8_t *out,
               size_t bytes)
{
    enum aes_operation operation =
        keys_direction(keys) == ENCRYPT ? AES_XTS_ENCRYPT : AES_XTS_DECRYPT;
    block tweak; /* the kernel advances it */

    copy_tweak(&tweak, first_tweak);
    scrub_after_leaf();
    if (RARELY(bytes % BLOCK_BYTES != 0))
        crypt_with_stealing(keys, operation, &tweak, in, out, bytes);
    else
        keys_run(keys, operation, &tweak, in, out, bytes);
    secret_wipe(&tweak, sizeof tweak);
}
