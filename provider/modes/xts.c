#include "xts.h"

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

SCRUBBED static bool compare_halves(const uint8_t *material, size_t half)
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

/* The start of `stolen` leaves as the unit's last bytes, and the last input takes its place. */
SCRUBBED static void exchange(uint8_t *stolen, const uint8_t *in, uint8_t *out, size_t bytes)
{
    volatile uint8_t *start = stolen;

    for (size_t i = 0; i < bytes; i++) {
        uint8_t input = in[i];

        out[i] = start[i];
        start[i] = input;
    }
}

/*
 * Takes the last whole block and the `extra` bytes after it. Encryption uses their two tweaks in
 * order. Decryption needs the second first, and gets it by taking the block twice in one call.
 */
static void steal(struct keys *keys, enum aes_operation operation, block *tweak, const uint8_t *in,
                  uint8_t *out, size_t extra)
{
    struct {
        block twice[2];
        block tweak;
    } work;
    uint8_t *stolen = work.twice[1].bytes;

    if (operation == AES_XTS_ENCRYPT) {
        keys_run(keys, operation, tweak, in, stolen, BLOCK_BYTES);
    } else {
        work.twice[0].whole = work.twice[1].whole = load_block(in);
        work.tweak.whole = tweak->whole;
        scrub(0);
        keys_run(keys, operation, &work.tweak, (uint8_t *)work.twice, (uint8_t *)work.twice,
                 sizeof work.twice);
    }
    exchange(stolen, in + BLOCK_BYTES, out + BLOCK_BYTES, extra);
    scrub(0);
    keys_run(keys, operation, tweak, stolen, out, BLOCK_BYTES);
    secret_wipe(&work, sizeof work);
}

OUT_OF_LINE void crypt_any(struct chain *unit, struct keys *keys, const uint8_t *in, uint8_t *out,
                           size_t bytes, enum aes_operation operation)
{
    size_t extra = bytes % BLOCK_BYTES;
    size_t plain = extra != 0 ? bytes - extra - BLOCK_BYTES : bytes;

    if (unit->kept_bytes == 0)
        xts_prepare_tweak(unit, keys);
    unit->kept_bytes = 0;
    if (plain != 0)
        keys_run(keys, operation, &unit->kept, in, out, plain);
    if (extra != 0)
        steal(keys, operation, &unit->kept, in + plain, out + plain, extra);
}

void xts_crypt(struct chain *unit, struct keys *keys, const uint8_t *in, uint8_t *out, size_t bytes,
               enum direction direction)
{
    DATA_INDEPENDENT_TIMING();
    enum aes_operation operation = direction == ENCRYPT ? AES_XTS_ENCRYPT : AES_XTS_DECRYPT;

    if (unit->kept_bytes == 0 || bytes % BLOCK_BYTES != 0) {
        crypt_any(unit, keys, in, out, bytes, operation);
        return;
    }
    unit->kept_bytes = 0; /* the kernel advances the tweak */
    keys_run(keys, operation, &unit->kept, in, out, bytes);
}
