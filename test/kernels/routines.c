/* Every operation of every part and stitch, and every fall-back, against the reference. */
#include "each_kernel.h"
#include "seeded.h"
#include "sweeps.h"
#include "tap.h"

#include <string.h>

static uint64_t seed;

static void test_route(const struct kernel_case *each, const struct operation *operation,
                       bool is_fall_back)
{
    tap_ok(sweeps_pass(&(struct route){&each->kernel, operation, is_fall_back}), "%s: %s%s",
           each->label, operation->name, is_fall_back ? ", by the fall-back" : "");
}

/* A fall-back is tried on each part that uses it, and on the portable ones in any case. */
static void test_operation(const struct kernel_case *each, const struct operation *operation)
{
    const struct kernel *kernel = &each->kernel;
    bool has_own = own_routine(kernel, operation) != NULL;
    bool is_portable =
        (operation->owner == OF_AES_PART ? kernel->aes->needs : kernel->ghash->needs) == 0;

    if (has_own)
        test_route(each, operation, false);
    else if (!has_fall_back(operation))
        tap_ok(false, "%s has %s", each->label, operation->name);
    if (has_fall_back(operation) && (!has_own || is_portable))
        test_route(each, operation, true);
}

static bool tag_is_right(const struct subject *subject)
{
    const struct formula_keys *keys = &subject->sample->keys;
    struct gcm_state state = {0};
    block lengths, tag;

    seeded_fill(&seed, state.hash.bytes, BLOCK_BYTES);
    seeded_fill(&seed, state.first_counter.bytes, BLOCK_BYTES);
    state.aad_bytes = seeded_next(&seed) >> 3;
    state.aad_bytes >>= seeded_below(&seed, 62);
    state.text_bytes = seeded_next(&seed) >> 28;
    state.text_bytes >>= seeded_below(&seed, 37);
    store_be64(lengths.bytes, 8 * state.aad_bytes);
    store_be64(lengths.bytes + 8, 8 * state.text_bytes);

    block expected = reference_ghash(keys->h, reference_multiply(state.hash, keys->h),
                                     lengths.bytes, BLOCK_BYTES);

    expected.whole ^= reference_encrypt(&keys->aes, state.first_counter).whole;
    subject->route.kernel->stitch->tag(subject->keys.aes, &state, &tag);
    return memcmp(tag.bytes, expected.bytes, BLOCK_BYTES) == 0;
}

static void test_tag(const struct kernel_case *each)
{
    static const struct operation tag = {.owner = OF_STITCH};
    bool passed = true;

    for (size_t i = 0; i < SAMPLES; i++) {
        struct subject subject =
            subject_new(&(struct route){&each->kernel, &tag, false}, sample_at(FORMULA_GCM, i));

        for (size_t round = 0; round < 50; round++)
            passed &= tag_is_right(&subject);
        subject_free(&subject);
    }
    tap_ok(passed, "%s: gcm-tag, with lengths up to the limits", each->label);
}

static void test_kernel(const struct kernel_case *each)
{
    const bool is_new[] = {
        [OF_AES_PART] = is_first_sight(each->kernel.aes),
        [OF_GHASH_PART] = is_first_sight(each->kernel.ghash),
        [OF_STITCH] = each->kernel.stitch != NULL,
    };

    for (const struct operation *row = operations; row < operations + OPERATION_ROWS; row++)
        if (is_new[row->owner] && is_wanted_operation(row->name))
            test_operation(each, row);
    if (is_new[OF_STITCH] && is_wanted_operation("gcm-tag"))
        test_tag(each);
}

int main(void)
{
    for_each_kernel(test_kernel);
    return tap_done();
}
