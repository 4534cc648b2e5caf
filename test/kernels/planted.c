/* Shows that the sweeps find faults, even those that need one length, alignment or counter. */
#include "each_kernel.h"
#include "sweeps.h"
#include "tap.h"

/* What the sound routine has just been called with. */
struct call {
    struct aes_key *key;
    union any_state *state;
    block chain_before;
    uintptr_t in;
    uint8_t *out;
    size_t bytes;
};

static void spoil_output_if(const struct call *call, bool condition)
{
    call->out[call->bytes - 1] ^= condition;
}

static uint32_t count_in(const block *counter)
{
    return load_be32(counter->bytes + 12);
}

static void nothing(const struct call *call)
{
    (void)call;
}

static void at_one_length(const struct call *call)
{
    spoil_output_if(call, call->bytes == 3333);
}

static void at_two_alignments(const struct call *call)
{
    spoil_output_if(call, call->in % ALIGNMENTS == 37 && (uintptr_t)call->out % ALIGNMENTS == 5);
}

static void with_overlap(const struct call *call)
{
    uintptr_t out = (uintptr_t)call->out;

    spoil_output_if(call, call->bytes == 144 && out < call->in && out + call->bytes > call->in);
}

static void from_one_counter(const struct call *call)
{
    spoil_output_if(call, call->bytes > 8192 && call->chain_before.bytes[15] == 0xfd);
}

static void long_carry(const struct call *call)
{
    if (count_in(&call->state->chain) < count_in(&call->chain_before))
        call->state->chain.bytes[11]++;
}

static void counter_left_behind(const struct call *call)
{
    store_be32(call->state->chain.bytes + 12,
               count_in(&call->chain_before) + (uint32_t)(call->bytes / BLOCK_BYTES));
}

static void chain_left_behind(const struct call *call)
{
    if (call->bytes == 1024)
        call->state->chain = call->chain_before;
}

static void changed_chain(const struct call *call)
{
    call->state->chain.bytes[BLOCK_BYTES - 1] ^= 1;
}

static void byte_after_output(const struct call *call)
{
    call->out[call->bytes] = 0;
}

static void byte_after_key(const struct call *call)
{
    ((uint8_t *)call->key)[call->key->bytes_used] ^= 1;
}

static void at_end_of_run(const struct call *call)
{
    spoil_output_if(call,
                    call->state->ocb.blocks_done + call->bytes / BLOCK_BYTES == OCB_RUN_BLOCKS);
}

static void advanced_count(const struct call *call)
{
    call->state->ocb.blocks_done++;
}

static const struct fault {
    const char *name;
    enum aes_operation operation;
    void (*commit)(const struct call *call);
} faults[] = {
    {"no fault", AES_CTR32, nothing},
    {"a wrong byte at one length", AES_CTR32, at_one_length},
    {"a wrong byte at one pair of alignments", AES_ECB_DECRYPT, at_two_alignments},
    {"a wrong byte at one length with the output before the input", AES_CBC_DECRYPT, with_overlap},
    {"a wrong byte in a long text from one low counter byte", AES_CTR32_PUBLIC, from_one_counter},
    {"a carry out of the counter's 32 bits", AES_CTR32, long_carry},
    {"a counter that ignores a last partial block", AES_CTR32, counter_left_behind},
    {"a chain that stays behind at one length", AES_CFB_ENCRYPT, chain_left_behind},
    {"a write to the tweak", AES_XTS_ENCRYPT, changed_chain},
    {"a write one byte beyond the output", AES_CFB_DECRYPT, byte_after_output},
    {"a write beyond the key's bytes_used", AES_CBC_ENCRYPT, byte_after_key},
    {"a wrong last block in OCB's run", AES_OCB_ENCRYPT, at_end_of_run},
    {"a write to OCB's blocks_done", AES_OCB_DECRYPT, advanced_count},
};

static const struct fault *fault;
static struct kernel sound;

static void faulty_operation(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                             size_t bytes)
{
    static union any_state of_ecb;
    struct call call = {key, state != NULL ? state : &of_ecb, .in = (uintptr_t)in, .out = out,
                        .bytes = bytes};

    call.chain_before = call.state->chain;
    aes_run(sound.aes, fault->operation, key, call.state, in, out, bytes);
    fault->commit(&call);
}

static void one_way_inversion(struct aes_key *key)
{
    sound.aes->invert_key(key);
    for (size_t i = BLOCK_BYTES + 8; !key->is_inverted && i < key->bytes_used; i += BLOCK_BYTES)
        ((uint8_t *)key)[i] ^= 1;
}

static void faulty_absorb(const struct hash_key *key, block *hash, const uint8_t *data,
                          size_t bytes)
{
    sound.ghash->absorb(key, hash, data, bytes);
    hash->bytes[0] ^= bytes == 2049;
}

static bool is_noticed(const struct aes_part *aes, const struct ghash_part *ghash, enum owner owner,
                       enum aes_operation aes_operation)
{
    const struct operation *operation = operations;

    while (operation->owner != owner || operation->aes != aes_operation)
        operation++;
    return !sweeps_pass(
        &(struct route){&(struct kernel){"faulty", aes, ghash, NULL}, operation, false});
}

static void plant_in_first_kernel(const struct kernel_case *each)
{
    struct aes_part aes = *each->kernel.aes;
    struct ghash_part ghash = *each->kernel.ghash;

    if (sound.name != NULL)
        return;
    sound = each->kernel;
    for (fault = faults; fault < faults + sizeof faults / sizeof faults[0]; fault++) {
        aes.operations[fault->operation] = faulty_operation;
        tap_ok(is_noticed(&aes, &ghash, OF_AES_PART, fault->operation) == (fault != faults),
               "the sweeps report %s", fault->name);
        aes = *sound.aes;
    }
    aes.invert_key = one_way_inversion;
    tap_ok(is_noticed(&aes, &ghash, OF_AES_PART, AES_ECB_ENCRYPT),
           "the sweeps report a key that cannot be inverted back");
    ghash.absorb = faulty_absorb;
    tap_ok(is_noticed(sound.aes, &ghash, OF_GHASH_PART, 0),
           "the sweeps report a wrong hash at one length");
}

int main(void)
{
    if (is_light_run())
        tap_skip("a light run leaves out the cases that these faults need");
    else
        for_each_kernel(plant_in_first_kernel);
    return tap_done();
}
