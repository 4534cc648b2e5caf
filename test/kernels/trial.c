#include "trial.h"

#include "tap.h"

#include <string.h>

/* Each buffer lies in an arena, between margins that are wider than any chunk. */
enum { MARGIN = 1280, ARENA_BYTES = SAMPLE_BYTES + 2 * MARGIN, FILLER = 0xc5 };

struct arenas {
    _Alignas(ALIGNMENTS) uint8_t input[ARENA_BYTES];
    _Alignas(ALIGNMENTS) uint8_t output[ARENA_BYTES];
};

static struct arenas actual, expected;

struct subject subject_new(const struct kernel *kernel, enum routine routine,
                           const struct sample *sample)
{
    struct subject subject = {kernel, routine, sample, key_box_new(kernel->aes->key_size),
                              key_box_new(kernel->ghash->key_size)};

    kernel->aes->expand_key(subject.aes.key, sample->key_material, sample->key_bytes);
    kernel->ghash->set_key(subject.hash.key, &sample->h);
    return subject;
}

void subject_free(struct subject *subject)
{
    key_box_free(&subject->aes);
    key_box_free(&subject->hash);
}

struct aes_key *joined_keys(const struct subject *subject)
{
    static _Alignas(KEY_ALIGNMENT) uint8_t keys[4096];

    memcpy(keys, subject->aes.key, subject->aes.key_size);
    memcpy(keys + hash_key_offset(subject->kernel), subject->hash.key, subject->hash.key_size);
    return (void *)keys;
}

static uint8_t *input_in(struct arenas *arenas, const struct trial *trial)
{
    return arenas->input + MARGIN + trial->in_alignment;
}

static uint8_t *output_in(struct arenas *arenas, const struct trial *trial)
{
    if (trial->overlap == APART)
        return arenas->output + MARGIN + trial->out_alignment;
    return input_in(arenas, trial) - (trial->overlap == IN_PLACE ? 0 : trial->lead);
}

static size_t arena_bytes(const struct trial *trial)
{
    return MARGIN + trial->bytes + MARGIN;
}

static void write_text(uint8_t *restrict text, const struct sample *sample,
                       const struct trial *trial, bool plain)
{
    const uint8_t *keystream = sample->keystream + trial->skipped_blocks * BLOCK_BYTES;
    size_t done = 0;

    memcpy(text, sample->ciphertext, trial->bytes);
    for (; plain && done + 8 <= trial->bytes; done += 8)
        store_le64(text + done, load_le64(text + done) ^ load_le64(keystream + done));
    for (; plain && done < trial->bytes; done++)
        text[done] ^= keystream[done];
}

static void prepare_arenas(const struct subject *subject, const struct trial *trial)
{
    bool encrypts = subject->routine == ROUTINE_ENCRYPT;

    memset(actual.input, FILLER, arena_bytes(trial));
    memset(actual.output, FILLER, arena_bytes(trial));
    write_text(input_in(&actual, trial), subject->sample, trial, encrypts);
    memcpy(expected.input, actual.input, arena_bytes(trial));
    memcpy(expected.output, actual.output, arena_bytes(trial));
    if (subject->routine != ROUTINE_ABSORB)
        write_text(output_in(&expected, trial), subject->sample, trial, !encrypts);
}

static bool hash_key_reaches(const struct subject *subject, size_t bytes)
{
    struct hash_key *key = subject->hash.key;

    if (key->max_input_bytes < UINT64_C(2) * BLOCK_BYTES)
        return false;
    if (key->max_input_bytes < bytes)
        subject->kernel->ghash->extend(key, bytes);
    return key->max_input_bytes >= bytes;
}

static void call_routine(const struct subject *subject, const struct trial *trial,
                         struct gcm_state *message)
{
    const struct kernel *kernel = subject->kernel;
    const uint8_t *in = input_in(&actual, trial);
    uint8_t *out = output_in(&actual, trial);

    if (subject->routine == ROUTINE_CTR)
        kernel->aes->operations[trial->counter_is_public ? AES_CTR32_PUBLIC : AES_CTR32](
            subject->aes.key, message, in, out, trial->bytes);
    else if (subject->routine == ROUTINE_ABSORB)
        kernel->ghash->absorb(subject->hash.key, &message->hash, in, trial->bytes);
    else
        kernel->stitch->crypt[subject->routine == ROUTINE_ENCRYPT][trial->counter_is_public](
            joined_keys(subject), message, in, out, trial->bytes);
}

static bool blocks_differ(block a, block b)
{
    return memcmp(a.bytes, b.bytes, BLOCK_BYTES) != 0;
}

static const char *fault_in_message(const struct subject *subject, const struct trial *trial,
                                    const struct gcm_state *before, const struct gcm_state *after)
{
    size_t blocks = trial->skipped_blocks + (trial->bytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
    bool counts = subject->routine != ROUTINE_ABSORB;
    bool hashes = subject->routine != ROUTINE_CTR;

    if (blocks_differ(after->counter,
                      counts ? sample_counter_after(subject->sample, blocks) : before->counter))
        return "wrong counter";
    if (blocks_differ(after->hash,
                      hashes ? sample_hash_after(subject->sample, trial->bytes) : before->hash))
        return "wrong hash";
    if (blocks_differ(after->first_counter, before->first_counter) ||
        after->aad_bytes != before->aad_bytes || after->text_bytes != before->text_bytes)
        return "a write to another field of the message";
    return NULL;
}

static const char *fault_in_trial(const struct subject *subject, const struct trial *trial)
{
    const struct gcm_state before = {
        .counter = sample_counter_after(subject->sample, trial->skipped_blocks),
        .hash = subject->sample->first_hash,
        .first_counter = subject->sample->counter,
        .aad_bytes = 13,
        .text_bytes = trial->bytes,
    };
    struct gcm_state message = before;

    if (subject->routine != ROUTINE_CTR && !hash_key_reaches(subject, trial->bytes))
        return "too short a reach";
    prepare_arenas(subject, trial);
    call_routine(subject, trial, &message);
    if (memcmp(output_in(&actual, trial), output_in(&expected, trial), trial->bytes) != 0)
        return "wrong output";
    if (memcmp(actual.input, expected.input, arena_bytes(trial)) != 0 ||
        memcmp(actual.output, expected.output, arena_bytes(trial)) != 0)
        return "a write outside the output";
    if (!key_box_is_intact(&subject->aes) || !key_box_is_intact(&subject->hash))
        return "a write beyond a key's extent";
    return fault_in_message(subject, trial, &before, &message);
}

bool trial_passes(const struct subject *subject, const struct trial *trial)
{
    static const char *const overlaps[OVERLAPS] = {"apart", "in place", "output before input"};
    const char *fault = fault_in_trial(subject, trial);
    block counter = sample_counter_after(subject->sample, trial->skipped_blocks);

    if (fault != NULL)
        tap_note("%s: %zu bytes, %zu-byte key, %s counter %08x, %s, alignments %zu and %zu, "
                 "lead %zu",
                 fault, trial->bytes, subject->sample->key_bytes,
                 trial->counter_is_public ? "public" : "secret", load_be32(counter.bytes + 12),
                 overlaps[trial->overlap], trial->in_alignment, trial->out_alignment, trial->lead);
    return fault == NULL;
}
