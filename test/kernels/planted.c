/* Shows that the sweeps find faults, even those that need one length, alignment or counter. */
#include "each_kernel.h"
#include "sweeps.h"
#include "tap.h"

enum fault {
    NO_FAULT,
    ONE_LENGTH,
    ONE_PAIR_OF_ALIGNMENTS,
    SECRET_COUNTER_WITH_OVERLAP,
    LONG_TEXT_FROM_ONE_COUNTER,
    CARRY_OUT_OF_32_BITS,
    COUNTER_LEFT_BEHIND,
    BYTE_AFTER_THE_OUTPUT,
    BYTE_AFTER_THE_EXTENT,
    HASH_OF_ONE_LENGTH,
    FAULTS,
};

static const char *const names[FAULTS] = {
    "no fault",
    "a wrong byte at one length",
    "a wrong byte at one pair of alignments",
    "a wrong byte with a secret counter and the output before the input",
    "a wrong byte in a long text from one low counter byte",
    "a carry out of the counter's 32 bits",
    "a counter that ignores a last partial block",
    "a write one byte beyond the output",
    "a write beyond the key's extent",
    "a wrong hash at one length",
};

static enum fault fault;
static struct kernel sound;

static bool spoils_output(const struct gcm_state *message, bool is_public, uintptr_t in,
                          uintptr_t out, size_t bytes)
{
    return (fault == ONE_LENGTH && bytes == 3333) ||
           (fault == ONE_PAIR_OF_ALIGNMENTS && in % ALIGNMENTS == 37 && out % ALIGNMENTS == 5) ||
           (fault == SECRET_COUNTER_WITH_OVERLAP && !is_public && bytes == 129 && out < in &&
            out + bytes > in) ||
           (fault == LONG_TEXT_FROM_ONE_COUNTER && is_public && bytes > 8192 &&
            message->counter.bytes[15] == 0xfd);
}

static void run_faulty(bool is_public, struct aes_key *key, struct gcm_state *message,
                       const uint8_t *in, uint8_t *out, size_t bytes)
{
    bool spoils = spoils_output(message, is_public, (uintptr_t)in, (uintptr_t)out, bytes);
    uint32_t first = load_be32(message->counter.bytes + 12);

    sound.aes->operations[AES_CTR32](key, message, in, out, bytes);
    out[bytes - 1] ^= spoils;
    if (fault == CARRY_OUT_OF_32_BITS && load_be32(message->counter.bytes + 12) < first)
        message->counter.bytes[11]++;
    if (fault == COUNTER_LEFT_BEHIND)
        store_be32(message->counter.bytes + 12, first + (uint32_t)(bytes / BLOCK_BYTES));
    if (fault == BYTE_AFTER_THE_OUTPUT)
        out[bytes] = 0;
    if (fault == BYTE_AFTER_THE_EXTENT)
        ((uint8_t *)key)[key->bytes_used] ^= 1;
}

static void faulty_ctr(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                       size_t bytes)
{
    run_faulty(false, key, state, in, out, bytes);
}

static void faulty_public_ctr(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                              size_t bytes)
{
    run_faulty(true, key, state, in, out, bytes);
}

static void faulty_absorb(const struct hash_key *key, block *hash, const uint8_t *data,
                          size_t bytes)
{
    sound.ghash->absorb(key, hash, data, bytes);
    hash->bytes[0] ^= fault == HASH_OF_ONE_LENGTH && bytes == 2049;
}

static bool is_noticed(const struct kernel *kernel)
{
    enum routine routine = fault == HASH_OF_ONE_LENGTH ? ROUTINE_ABSORB : ROUTINE_CTR;

    for (const struct sweep *sweep = sweeps; sweep < sweeps + SWEEPS; sweep++)
        if (!sweep_passes(sweep, kernel, routine))
            return true;
    return false;
}

static void plant_in_first_kernel(const struct kernel_case *each)
{
    struct aes_part aes = *each->kernel.aes;
    struct ghash_part ghash = *each->kernel.ghash;
    const struct kernel faulty = {"faulty", &aes, &ghash, NULL};

    if (sound.name != NULL)
        return;
    sound = each->kernel;
    aes.operations[AES_CTR32] = faulty_ctr;
    aes.operations[AES_CTR32_PUBLIC] = faulty_public_ctr;
    ghash.absorb = faulty_absorb;
    for (fault = NO_FAULT; fault < FAULTS; fault++)
        tap_ok(is_noticed(&faulty) == (fault != NO_FAULT), "the sweeps report %s", names[fault]);
}

int main(void)
{
    if (is_light_run())
        tap_skip("a light run leaves out the cases that these faults need");
    else
        for_each_kernel(plant_in_first_kernel);
    return tap_done();
}
