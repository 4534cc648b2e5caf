#include "sample.h"

#include "seeded.h"

static void work_out(struct sample *sample, size_t index)
{
    static const uint32_t after_carry[] = {0, 0x80000000, 0x12350000};
    uint64_t seed = index;

    sample->key_bytes = 16 + 8 * (index % KEY_SIZES);
    seeded_fill(&seed, sample->key_material, sample->key_bytes);
    seeded_fill(&seed, sample->h.bytes, BLOCK_BYTES);
    seeded_fill(&seed, sample->first_hash.bytes, BLOCK_BYTES);
    seeded_fill(&seed, sample->counter.bytes, BLOCK_BYTES);
    seeded_fill(&seed, sample->ciphertext, SAMPLE_BYTES);
    store_be32(sample->counter.bytes + 12, after_carry[index / KEY_SIZES] - CARRY_BLOCK);

    block counter = sample->counter;

    reference_expand_key(&sample->key, sample->key_material, sample->key_bytes);
    reference_ctr(&sample->key, &counter, 4, sample->keystream, sample->keystream,
                  sizeof sample->keystream);
    sample->hash_before[0] = reference_multiply(sample->first_hash, sample->h);
    for (size_t i = 0; i + 1 < SAMPLE_BYTES / BLOCK_BYTES; i++)
        sample->hash_before[i + 1] = reference_ghash(
            sample->h, sample->hash_before[i], sample->ciphertext + i * BLOCK_BYTES, BLOCK_BYTES);
}

const struct sample *sample_at(size_t index)
{
    static struct sample samples[SAMPLES];
    struct sample *sample = &samples[index % SAMPLES];

    if (sample->key_bytes == 0)
        work_out(sample, index % SAMPLES);
    return sample;
}

block sample_counter_after(const struct sample *sample, size_t blocks)
{
    block counter = sample->counter;

    store_be32(counter.bytes + 12, load_be32(counter.bytes + 12) + (uint32_t)blocks);
    return counter;
}

block sample_hash_after(const struct sample *sample, size_t bytes)
{
    size_t last = (bytes - 1) / BLOCK_BYTES;
    block hash = sample->hash_before[last];

    for (size_t i = last * BLOCK_BYTES; i < bytes; i++)
        hash.bytes[i % BLOCK_BYTES] ^= sample->ciphertext[i];
    return hash;
}
