/* Every routine of every part and stitch, against the reference. */
#include "each_kernel.h"
#include "seeded.h"
#include "sweeps.h"
#include "tap.h"

#include <string.h>

static uint64_t seed;

static void test_routine(const struct kernel_case *each, enum routine routine, const char *name)
{
    for (const struct sweep *sweep = sweeps; sweep < sweeps + SWEEPS; sweep++)
        tap_ok(sweep_passes(sweep, &each->kernel, routine), "%s: %s: %s", each->label, name,
               sweep->name);
}

static bool tag_is_right(const struct subject *subject)
{
    const struct sample *sample = subject->sample;
    struct gcm_state message = {0};
    block lengths, tag;

    seeded_fill(&seed, message.hash.bytes, BLOCK_BYTES);
    seeded_fill(&seed, message.first_counter.bytes, BLOCK_BYTES);
    message.aad_bytes = seeded_next(&seed) >> 3;
    message.aad_bytes >>= seeded_below(&seed, 62);
    message.text_bytes = seeded_next(&seed) >> 28;
    message.text_bytes >>= seeded_below(&seed, 37);
    store_be64(lengths.bytes, 8 * message.aad_bytes);
    store_be64(lengths.bytes + 8, 8 * message.text_bytes);

    block expected = reference_ghash(sample->h, reference_multiply(message.hash, sample->h),
                                     lengths.bytes, BLOCK_BYTES);

    expected.whole ^= reference_encrypt(&sample->key, message.first_counter).whole;
    subject->kernel->stitch->tag(joined_keys(subject), &message, &tag);
    return memcmp(tag.bytes, expected.bytes, BLOCK_BYTES) == 0;
}

static void test_tag(const struct kernel_case *each)
{
    bool passed = true;

    for (size_t i = 0; i < SAMPLES; i++) {
        struct subject subject = subject_new(&each->kernel, ROUTINE_ENCRYPT, sample_at(i));

        for (size_t round = 0; round < 50; round++)
            passed &= tag_is_right(&subject);
        subject_free(&subject);
    }
    tap_ok(passed, "%s: tag: lengths up to the limits", each->label);
}

static void test_kernel(const struct kernel_case *each)
{
    if (is_first_sight(each->kernel.aes))
        test_routine(each, ROUTINE_CTR, "ctr");
    if (is_first_sight(each->kernel.ghash))
        test_routine(each, ROUTINE_ABSORB, "absorb");
    if (each->kernel.stitch != NULL) {
        test_routine(each, ROUTINE_ENCRYPT, "encrypt");
        test_routine(each, ROUTINE_DECRYPT, "decrypt");
        test_tag(each);
    }
}

int main(void)
{
    for_each_kernel(test_kernel);
    return tap_done();
}
