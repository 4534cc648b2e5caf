#include "test_case.h"

#include "tap.h"

#include <string.h>

/* Each buffer lies in an arena, between margins that are wider than any batch. */
enum { MARGIN = 1280, ARENA_BYTES = SAMPLE_BYTES + 2 * MARGIN, FILLER = 0xc5 };

struct arenas {
    _Alignas(ALIGNMENTS) uint8_t input[ARENA_BYTES];
    _Alignas(ALIGNMENTS) uint8_t output[ARENA_BYTES];
};

static struct arenas actual, expected;

struct subject subject_new(const struct route *route, const struct sample *sample)
{
    static unsigned subjects;
    const struct kernel *kernel = route->kernel;
    bool is_fused = ++subjects % 2 == 0 && kernel->stitch != NULL && kernel->stitch->set_keys;
    struct key_box keys = key_box_new(kernel, is_fused || route->operation->owner != OF_AES_PART);

    if (is_fused) {
        kernel->stitch->set_keys(keys.aes, sample->key_material, sample->key_bytes);
    } else {
        kernel->aes->expand_key(keys.aes, sample->key_material, sample->key_bytes);
        if (keys.hash != NULL)
            kernel->ghash->set_key(keys.hash, &sample->keys.h);
    }
    if (needs_inverted_key(route->operation))
        key_box_invert(&keys);
    return (struct subject){*route, sample, keys};
}

void subject_free(struct subject *subject)
{
    key_box_free(&subject->keys);
}

static uint8_t *input_in(struct arenas *arenas, const struct test_case *test_case)
{
    return arenas->input + MARGIN + test_case->in_alignment;
}

static uint8_t *output_in(struct arenas *arenas, const struct test_case *test_case)
{
    if (test_case->overlap == APART)
        return arenas->output + MARGIN + test_case->out_alignment;
    return input_in(arenas, test_case) - (test_case->overlap == IN_PLACE ? 0 : test_case->lead);
}

static size_t arena_bytes(const struct test_case *test_case)
{
    return MARGIN + test_case->stretch.bytes + MARGIN;
}

static void prepare_arenas(const struct subject *subject, const struct test_case *test_case)
{
    const struct operation *operation = subject->route.operation;
    const block *plaintext = subject->sample->plaintext + test_case->stretch.first_block;
    const block *ciphertext = subject->sample->ciphertext + test_case->stretch.first_block;
    bool encrypts = operation->direction == ENCRYPT;

    memset(actual.input, FILLER, arena_bytes(test_case));
    memset(actual.output, FILLER, arena_bytes(test_case));
    memcpy(input_in(&actual, test_case), encrypts ? plaintext : ciphertext,
           test_case->stretch.bytes);
    memcpy(expected.input, actual.input, arena_bytes(test_case));
    memcpy(expected.output, actual.output, arena_bytes(test_case));
    if (operation->owner != OF_GHASH_PART)
        memcpy(output_in(&expected, test_case), encrypts ? ciphertext : plaintext,
               test_case->stretch.bytes);
}

static bool hash_key_gets_ready(const struct key_box *keys, size_t bytes)
{
    if (keys->hash->max_input_bytes < 2 * BLOCK_BYTES)
        return false;
    ghash_prepare(keys->kernel->ghash, keys->hash, bytes);
    return keys->hash->max_input_bytes >= bytes;
}

static const char *fault_in_state(const union any_state *state, const union any_state *right)
{
    const uint8_t *bytes = (const uint8_t *)state;
    const uint8_t *right_bytes = (const uint8_t *)right;

    if (memcmp(bytes, right_bytes, BLOCK_BYTES) != 0)
        return "a wrong first block in the state";
    if (memcmp(bytes, right_bytes, (size_t)2 * BLOCK_BYTES) != 0)
        return "a wrong second block in the state";
    return memcmp(bytes, right_bytes, sizeof *state) != 0 ? "a stray write to the state" : NULL;
}

static const char *fault_in_case(const struct subject *subject, const struct test_case *test_case)
{
    const struct operation *operation = subject->route.operation;
    const struct key_box *keys = &subject->keys;
    size_t bytes = test_case->stretch.bytes;
    union any_state state, right_state;

    if (operation->owner != OF_AES_PART && !hash_key_gets_ready(keys, bytes))
        return "too small a max_input_bytes";
    sample_states(subject->sample, test_case->stretch, &state, &right_state);
    prepare_arenas(subject, test_case);
    route_call(&subject->route, keys->aes, &state, input_in(&actual, test_case),
               output_in(&actual, test_case), bytes);
    if (memcmp(output_in(&actual, test_case), output_in(&expected, test_case), bytes) != 0)
        return "wrong output";
    if (memcmp(actual.input, expected.input, arena_bytes(test_case)) != 0 ||
        memcmp(actual.output, expected.output, arena_bytes(test_case)) != 0)
        return "a write outside the output";
    if (!key_box_is_intact(keys))
        return "key material beyond bytes_used";
    if (keys->aes->rounds != subject->sample->keys.aes.rounds ||
        keys->aes->is_inverted != needs_inverted_key(operation))
        return "wrong `rounds` or `is_inverted`";
    return fault_in_state(&state, &right_state);
}

bool test_case_passes(const struct subject *subject, const struct test_case *test_case)
{
    static const char *const overlaps[OVERLAPS] = {"apart", "in place", "output before input"};
    const char *fault = fault_in_case(subject, test_case);

    if (fault != NULL)
        tap_note("%s: %zu bytes from block %zu (counters carry at %d), %zu-byte key, %s, "
                 "alignments %zu and %zu, lead %zu",
                 fault, test_case->stretch.bytes, test_case->stretch.first_block, CARRY_BLOCK,
                 subject->sample->key_bytes, overlaps[test_case->overlap], test_case->in_alignment,
                 test_case->out_alignment, test_case->lead);
    return fault == NULL;
}
