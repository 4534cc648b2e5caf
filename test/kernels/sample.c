#include "sample.h"

#include "each_kernel.h"
#include "seeded.h"
#include "tap.h"

#include <stdlib.h>
#include <string.h>

/* Whatever an operation has no business with holds this. */
enum { FILLER = 0x3a };

static void work_out(struct sample *sample, enum formula formula, size_t index)
{
    static const uint32_t after_carry[] = {0, 0x80000000, 0x12350000};
    uint32_t first_count = after_carry[index / KEY_SIZES] - CARRY_BLOCK;
    uint64_t seed = index;
    struct carried carried = {0};

    sample->formula = formula;
    sample->key_bytes = 16 + 8 * (index % KEY_SIZES);
    seeded_fill(&seed, sample->key_material, sample->key_bytes);
    reference_expand_key(&sample->keys.aes, sample->key_material, sample->key_bytes);
    sample->keys.h = reference_encrypt(&sample->keys.aes, (block){0});
    seeded_fill(&seed, (uint8_t *)sample->keys.doublings, sizeof sample->keys.doublings);
    seeded_fill(&seed, (uint8_t *)sample->plaintext, SAMPLE_BYTES);

    seeded_fill(&seed, carried.chain.bytes, BLOCK_BYTES);
    seeded_fill(&seed, carried.sum.bytes, BLOCK_BYTES);
    if (formula == FORMULA_CTR_LITTLE_ENDIAN)
        store_le32(carried.chain.bytes, first_count);
    else
        store_be32(carried.chain.bytes + 12, first_count);

    sample->before[0] = carried;
    for (size_t i = 0; i < SAMPLE_BLOCKS; i++) {
        sample->ciphertext[i] =
            formulas[formula](&sample->keys, &carried, sample->plaintext[i], BLOCK_BYTES);
        sample->before[i + 1] = carried;
    }
}

const struct sample *sample_at(enum formula formula, size_t index)
{
    static struct sample *samples[FORMULAS][SAMPLES];

    index %= is_light_run() ? KEY_SIZES : SAMPLES;

    struct sample **sample = &samples[formula][index];

    if (*sample == NULL) {
        *sample = aligned_alloc(_Alignof(struct sample), sizeof **sample);
        if (*sample == NULL)
            tap_bail_out("out of memory");
        work_out(*sample, formula, index);
    }
    return *sample;
}

/* Fills only as much of the tables as the contract promises. */
static void fill_ocb_tables(struct ocb_state *ocb, const struct sample *sample,
                            struct stretch stretch)
{
    size_t blocks = stretch.bytes / BLOCK_BYTES, place = stretch.first_block % OCB_STEPS;
    const struct carried *multiple = &sample->before[stretch.first_block - place];
    /* The highest bit that the block numbers change is the longest run of zeros among them. */
    size_t changed_bits = stretch.first_block ^ (stretch.first_block + blocks);

    ocb->blocks_done = (uint32_t)stretch.first_block;
    for (size_t i = 0; changed_bits >> i != 0; i++)
        ocb->doublings[i] = sample->keys.doublings[i];
    for (size_t i = 0; i < place + blocks && i < OCB_STEPS; i++)
        ocb->steps[i].whole = multiple[i + 1].chain.whole ^ multiple[0].chain.whole;
}

static void put_carried(union any_state *state, enum formula formula, const struct carried *carried)
{
    bool only_hashes = formula == FORMULA_GHASH || formula == FORMULA_GHASH_REVERSED;

    state->chain = only_hashes ? carried->sum : carried->chain;
    if (formula == FORMULA_GCM)
        state->gcm.hash = carried->sum;
    if (formula == FORMULA_OCB)
        state->ocb.checksum = carried->sum;
}

void sample_states(const struct sample *sample, struct stretch stretch, union any_state *before,
                   union any_state *after)
{
    size_t end = stretch.first_block + stretch.bytes / BLOCK_BYTES;
    struct carried carried = sample->before[end];

    if (stretch.bytes % BLOCK_BYTES != 0)
        (void)formulas[sample->formula](&sample->keys, &carried, sample->plaintext[end],
                                        stretch.bytes % BLOCK_BYTES);
    memset(before, FILLER, sizeof *before);
    if (sample->formula == FORMULA_OCB)
        fill_ocb_tables(&before->ocb, sample, stretch);
    put_carried(before, sample->formula, &sample->before[stretch.first_block]);
    memcpy(after, before, sizeof *after);
    if (!only_reads_state(sample->formula))
        put_carried(after, sample->formula, &carried);
    if (sample->formula == FORMULA_GCM)
        after->gcm.keystream = carried.keystream;
}
