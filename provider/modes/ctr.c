#include "ctr.h"

#include "scrub.h"
#include "secret.h"

enum { UPPER_COUNTER_BYTES = 12 };

static block previous_counter(const block *counter)
{
    uint64_t high = load_be64(counter->bytes);
    uint64_t low = load_be64(counter->bytes + 8);

    return (block){.whole = {BIG_ENDIAN_64(high - (low == 0)), BIG_ENDIAN_64(low - 1)}};
}

static void carry_into_upper_counter(block *counter)
{
    for (size_t i = UPPER_COUNTER_BYTES; i-- > 0;)
        if (++counter->bytes[i] != 0)
            break;
}

/* Returns how many bytes the rest of the current block covered. */
SCRUBBED static size_t continue_block(struct ctr *ctr, const struct keys *keys, const uint8_t *in,
                                      uint8_t *out, size_t bytes)
{
    const volatile uint8_t *keystream = ctr->keystream.bytes + ctr->used;
    size_t count = bytes < BLOCK_BYTES - ctr->used ? bytes : BLOCK_BYTES - ctr->used;

    if (!ctr->has_keystream) {
        block counter = previous_counter(&ctr->counter.chain);

        secret_wipe(&ctr->keystream, sizeof ctr->keystream);
        keys_mask_block(keys, &counter, &ctr->keystream, &ctr->keystream);
    }
    for (size_t i = 0; i < count; i++)
        out[i] = in[i] ^ keystream[i];
    ctr->used = (uint32_t)((ctr->used + count) % BLOCK_BYTES);
    ctr->has_keystream = ctr->used != 0;
    return count;
}

/* Kernels count in 32 bits, so a run stops wherever those wrap. */
static uint64_t bytes_before_wrap(const block *counter)
{
    return ((UINT64_C(1) << 32) - load_be32(counter->bytes + UPPER_COUNTER_BYTES)) * BLOCK_BYTES;
}

__attribute__((noinline)) static void crypt_in_runs(struct ctr *ctr, const struct keys *keys,
                                                    const uint8_t *in, uint8_t *out, size_t bytes)
{
    size_t done = 0;

    if (ctr->used != 0) {
        done = continue_block(ctr, keys, in, out, bytes);
        scrub(0);
    }
    while (done < bytes) {
        uint64_t room = bytes_before_wrap(&ctr->counter.chain);
        size_t run = bytes - done < room ? bytes - done : (size_t)room;

        aes_run(keys->kernel->aes, AES_CTR32_PUBLIC, keys->aes, &ctr->counter, in + done,
                out + done, run);
        if (run > room - BLOCK_BYTES)
            carry_into_upper_counter(&ctr->counter.chain);
        ctr->used = (uint32_t)(run % BLOCK_BYTES);
        done += run;
    }
}

void ctr_crypt(struct ctr *ctr, const struct keys *keys, const uint8_t *in, uint8_t *out,
               size_t bytes)
{
    DATA_INDEPENDENT_TIMING();
    if (bytes == 0)
        return;
    if (ctr->used != 0 || bytes > bytes_before_wrap(&ctr->counter.chain) - BLOCK_BYTES) {
        crypt_in_runs(ctr, keys, in, out, bytes);
        return;
    }
    ctr->used = (uint32_t)(bytes % BLOCK_BYTES);
    aes_run(keys->kernel->aes, AES_CTR32_PUBLIC, keys->aes, &ctr->counter, in, out, bytes);
}
