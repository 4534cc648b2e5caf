/*
 * The self-test's answers come from the standards' formulas, through a kernel that is made of them.
 * After a change to the self-test: known-answers --print > provider/kernels/known_answers.h
 */
#include "formulas.h"
#include "kernels/cpu.h"
#include "kernels/self_test.h"
#include "spies.h"
#include "tap.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct formula_key {
    struct aes_key header;
    _Alignas(BLOCK_BYTES) struct reference_key aes;
};

struct formula_hash_key {
    struct hash_key header;
    block h;
};

static void expand_key(struct aes_key *key, const uint8_t *material, size_t key_bytes)
{
    *key = (struct aes_key){.bytes_used = sizeof(struct formula_key)};
    reference_expand_key(&((struct formula_key *)key)->aes, material, key_bytes);
}

static void invert_key(struct aes_key *key)
{
    key->is_inverted ^= 1;
}

static void set_hash_key(struct hash_key *key, const block *h)
{
    *(struct formula_hash_key *)key =
        (struct formula_hash_key){{.max_input_bytes = UINT32_MAX}, *h};
}

/* The plaintext that a formula takes to this ciphertext. The caller checks that it does. */
static block solve(enum formula formula, const struct formula_keys *keys, struct carried carried,
                   block ciphertext)
{
    block before = carried.chain, for_zero = formulas[formula](keys, &carried, (block){0}, 0);
    block_vector inner = {0, 0}, outer = {0, 0};
    size_t undone = formula; /* an AES operation's formula has its number */

    if (undone == AES_CFB_ENCRYPT || formula == FORMULA_GCM)
        return (block){.whole = ciphertext.whole ^ for_zero.whole};
    if (undone == AES_CBC_ENCRYPT)
        inner = before.whole;
    if (undone == AES_XTS_ENCRYPT)
        inner = outer = before.whole;
    if (undone == AES_OCB_ENCRYPT)
        inner = outer = carried.chain.whole;
    return (block){
        .whole = inner ^
                 reference_decrypt(&keys->aes, (block){.whole = ciphertext.whole ^ outer}).whole};
}

static void apply(enum formula formula, enum direction direction, const struct formula_keys *keys,
                  struct carried *carried, const uint8_t *in, uint8_t *out, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += BLOCK_BYTES) {
        size_t count = smaller(bytes - at, BLOCK_BYTES);
        block input = {0};

        memcpy(input.bytes, in + at, count);

        block plaintext = direction == ENCRYPT ? input : solve(formula, keys, *carried, input);
        block ciphertext = formulas[formula](keys, carried, plaintext, count);

        if (direction == DECRYPT && ciphertext.whole[0] != input.whole[0])
            tap_bail_out("a block does not encrypt to what it was decrypted from");
        if (out != NULL)
            memcpy(out + at, direction == ENCRYPT ? ciphertext.bytes : plaintext.bytes, count);
    }
}

static struct kernel formula_kernel;

static block hash_key_of(const struct hash_key *key)
{
    return ((const struct formula_hash_key *)key)->h;
}

static void run_row(const struct operation *row, struct aes_key *key, union any_state *state,
                    const uint8_t *in, uint8_t *out, size_t bytes)
{
    struct formula_keys keys = {.aes = ((struct formula_key *)key)->aes};
    block unused = {0}, *chain = state != NULL ? &state->chain : &unused, *sum = &unused;

    if (state != NULL && row->formula == FORMULA_OCB) {
        memcpy(keys.doublings, state->ocb.doublings, sizeof keys.doublings);
        sum = &state->ocb.checksum;
    }
    if (state != NULL && row->formula == FORMULA_GCM) {
        keys.h = hash_key_of(hash_key_behind(&formula_kernel, key));
        sum = &state->gcm.hash;
    }

    struct carried carried = {.chain = *chain, .sum = *sum};

    apply(row->formula, row->direction, &keys, &carried, in, out, bytes);
    *sum = carried.sum;
    if (!only_reads_state(row->formula))
        *chain = carried.chain;
    if (state != NULL && row->formula == FORMULA_GCM)
        state->gcm.keystream = carried.keystream;
}

/* A routine is not told which operation it is, but its spy is, and does the work. */
static union any_state *latest_state;

static void note_state(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                       size_t bytes)
{
    (void)key, (void)in, (void)out, (void)bytes;
    latest_state = state;
}

static void compute(const struct spied_call *call)
{
    for (const struct operation *row = operations; row < operations + OPERATION_ROWS; row++)
        if (row->owner != OF_GHASH_PART && strcmp(row->name, call->name) == 0)
            run_row(row, call->aes_key, latest_state, call->in, call->out, call->bytes);
}

static void hash_by(enum formula formula, const struct hash_key *key, block *hash,
                    const uint8_t *data, size_t bytes)
{
    struct carried carried = {.sum = *hash};

    apply(formula, ENCRYPT, &(struct formula_keys){.h = hash_key_of(key)}, &carried, data, NULL,
          bytes);
    *hash = carried.sum;
}

static void absorb(const struct hash_key *key, block *hash, const uint8_t *data, size_t bytes)
{
    hash_by(FORMULA_GHASH, key, hash, data, bytes);
}

static void absorb_reversed(const struct hash_key *key, block *hash, const uint8_t *data,
                            size_t bytes)
{
    hash_by(FORMULA_GHASH_REVERSED, key, hash, data, bytes);
}

static void make_tag(const struct aes_key *key, const struct gcm_state *state, block *tag)
{
    const struct reference_key *aes = &((const struct formula_key *)key)->aes;
    block h = reference_encrypt(aes, (block){0}), sum = reference_multiply(state->hash, h);

    sum.whole ^=
        (block_vector){BIG_ENDIAN_64(8 * state->aad_bytes), BIG_ENDIAN_64(8 * state->text_bytes)};
    tag->whole =
        reference_multiply(sum, h).whole ^ reference_encrypt(aes, state->first_counter).whole;
}

static void make_kernel(cpu_features needs)
{
    static struct aes_part aes = {.key_size = sizeof(struct formula_key),
                                  .key_alignment = BLOCK_BYTES,
                                  .expand_key = expand_key,
                                  .invert_key = invert_key};
    static const struct ghash_part ghash = {.key_size = sizeof(struct formula_hash_key),
                                            .key_alignment = BLOCK_BYTES,
                                            .set_key = set_hash_key,
                                            .absorb = absorb,
                                            .absorb_reversed = absorb_reversed};
    static const struct gcm_stitch stitch = {
        .crypt = {{note_state, note_state}, {note_state, note_state}}, .tag = make_tag};

    aes.needs = needs;
    for (size_t i = 0; i < AES_OPERATIONS; i++)
        aes.operations[i] = note_state;
    formula_kernel = spied_kernel(&(struct kernel){"formulas", &aes, &ghash, &stitch}, compute);
}

static uint8_t workspace[SELF_TEST_BYTES];

static void print_header(void)
{
    uint64_t answers[SELF_TEST_RUNS][SELF_TEST_CHECKS];

    for (enum self_test_run run = 0; run < SELF_TEST_RUNS; run++)
        memcpy(answers[run], self_test_digests(&formula_kernel, ALL_OPERATIONS, run, workspace),
               sizeof answers[run]);
    puts("/* Printed by test/kernels/known_answers.c, from the formulas of the standards. */\n"
         "#ifndef FASTAES_KERNELS_KNOWN_ANSWERS_H\n#define FASTAES_KERNELS_KNOWN_ANSWERS_H\n\n"
         "/* A row for each check of the self-test, and a column for each run. */\n"
         "/* clang-format off */\n#define KNOWN_ANSWERS { \\");
    for (size_t check = 0; check < SELF_TEST_CHECKS; check++)
        for (size_t run = 0; run < SELF_TEST_RUNS; run++)
            printf("%s0x%016" PRIx64 "%s", run == 0 ? "{" : "", answers[run][check],
                   run + 1 < SELF_TEST_RUNS ? "," : "}, \\\n");
    puts("}\n/* clang-format on */\n\n#endif");
}

int main(int argc, char **argv)
{
    make_kernel(0);
    if (argc == 2 && strcmp(argv[1], "--print") == 0) {
        print_header();
        return 0;
    }
    tap_ok(kernel_self_test(&formula_kernel, ALL_OPERATIONS, workspace),
           "the formulas give the answers that are expected of software");
    make_kernel(CPU_AES);
    tap_ok(kernel_self_test(&formula_kernel, ALL_OPERATIONS, workspace),
           "the formulas give the answers that are expected of hardware");
    return tap_done();
}
