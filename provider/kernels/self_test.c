/* Each check runs one routine on a fixed text, in place, and digests the text and the state. */
#include "self_test.h"

#include "cpu.h"
#include "known_answers.h"

/* Long enough for each kernel's widest path, and with something left over for a narrower one. */
enum {
    SERIAL_BYTES = 5 * BLOCK_BYTES,
    PARALLEL_BYTES = 3 * 512 + 7 * BLOCK_BYTES,
    BULK_BYTES = PARALLEL_BYTES + 512, /* a batch of eight vectors after those of twelve */
    CACHING_BYTES = 8192 + 512 + 2 * BLOCK_BYTES, /* also for all the powers of H */
    PARTIAL_BLOCK = 5,
    MAX_TEXT_BYTES = CACHING_BYTES + BLOCK_BYTES,
    BRIEF_SERIAL_BYTES = BLOCK_BYTES,
    BRIEF_BYTES = 256 + BLOCK_BYTES, /* a sliced batch, and one block */
};

/* A check that is not listed takes PARALLEL_BYTES. */
static const uint16_t full_lengths[SELF_TEST_CHECKS] = {
    [AES_ECB_ENCRYPT] = BULK_BYTES,
    [AES_ECB_DECRYPT] = BULK_BYTES,
    [AES_CBC_ENCRYPT] = SERIAL_BYTES,
    [AES_CTR32] = PARALLEL_BYTES + PARTIAL_BLOCK,
    [AES_CTR32_PUBLIC] = CACHING_BYTES + PARTIAL_BLOCK,
    [AES_CTR32_LITTLE_ENDIAN] = PARALLEL_BYTES + PARTIAL_BLOCK,
    [AES_CBC_DECRYPT] = BULK_BYTES,
    [AES_CFB_ENCRYPT] = SERIAL_BYTES,
    [AES_CFB_DECRYPT] = BULK_BYTES,
    [AES_WRAP_ENCRYPT] = SERIAL_BYTES,
    [AES_WRAP_DECRYPT] = SERIAL_BYTES,
    [CHECK_GHASH] = CACHING_BYTES + PARTIAL_BLOCK,
    [CHECK_POLYVAL] = CACHING_BYTES,
    [CHECK_STITCH + 2 * DECRYPT] = PARALLEL_BYTES + PARTIAL_BLOCK,
    [CHECK_STITCH + 2 * DECRYPT + 1] = CACHING_BYTES + PARTIAL_BLOCK,
    [CHECK_STITCH + 2 * ENCRYPT] = PARALLEL_BYTES + PARTIAL_BLOCK,
    [CHECK_STITCH + 2 * ENCRYPT + 1] = CACHING_BYTES + PARTIAL_BLOCK,
};

static const uint64_t known_answers[SELF_TEST_CHECKS][SELF_TEST_RUNS] = KNOWN_ANSWERS;

static const uint8_t key_lengths[SELF_TEST_RUNS] = {
    [FULL_256] = 32, [FULL_192] = 24, [FULL_128] = 16, [BRIEF_192] = 24, [BRIEF_128] = 16};

enum { LONGEST_KEY_BYTES = 32, STATE_BYTES = 3 * BLOCK_BYTES };

struct scratch {
    _Alignas(KEY_ALIGNMENT) union {
        block blocks[STATE_BYTES / BLOCK_BYTES]; /* those that are set and digested */
        struct gcm_state gcm;
        struct ocb_state ocb;
    } state;
    uint8_t key_material[LONGEST_KEY_BYTES];
    uint8_t text[MAX_TEXT_BYTES];
    uint64_t digests[SELF_TEST_CHECKS];
    size_t key_bytes, text_bytes;
    bool is_brief;
    struct aes_key *key; /* it lies behind this struct */
};

/* 2^64 over the golden ratio. Being odd, it makes a multiplication that loses nothing. */
static const uint64_t mixer = UINT64_C(0x9e3779b97f4a7c15);

/* These two round `bytes` up to whole words. */
static void fill(void *memory, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
        store_le64((uint8_t *)memory + at, (at + bytes) * mixer);
}

static uint64_t add_to_digest(uint64_t digest, const void *memory, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
        digest = ((digest << 23 | digest >> 41) ^ load_le64((const uint8_t *)memory + at)) * mixer;
    return digest;
}

static void start(struct scratch *scratch, size_t check)
{
    scratch->text_bytes = full_lengths[check] != 0 ? full_lengths[check] : PARALLEL_BYTES;
    if (scratch->is_brief)
        scratch->text_bytes =
            scratch->text_bytes == SERIAL_BYTES ? BRIEF_SERIAL_BYTES : BRIEF_BYTES;
    fill(scratch->state.blocks, STATE_BYTES);
    fill(scratch->text, scratch->text_bytes);
}

static uint64_t digest(const struct scratch *scratch)
{
    return add_to_digest(add_to_digest(0, scratch->state.blocks, STATE_BYTES), scratch->text,
                         scratch->text_bytes);
}

static void start_ocb(struct scratch *scratch)
{
    struct ocb_state *ocb = &scratch->state.ocb;
    block_vector step = {0, 0};

    /* blocks_done is in the last of the digested blocks, and zero is alike in both byte orders. */
    scratch->state.blocks[2].whole = step;
    fill(ocb->doublings, sizeof ocb->doublings);
    for (unsigned i = 0; i < OCB_STEPS; i++) {
        step ^= ocb->doublings[__builtin_ctz(i + 1)].whole;
        ocb->steps[i].whole = step;
    }
}

static void check_aes(struct scratch *scratch, const struct aes_part *part,
                      operation_set operations)
{
    for (enum aes_operation operation = 0; operation < AES_OPERATIONS; operation++) {
        if ((operations & OPERATION(operation)) == 0)
            continue;
        if (scratch->key->is_inverted != aes_needs_inverted_key(operation))
            part->invert_key(scratch->key);
        start(scratch, operation);
        if (operation == AES_OCB_ENCRYPT || operation == AES_OCB_DECRYPT)
            start_ocb(scratch);
        aes_run(part, operation, scratch->key, &scratch->state, scratch->text, scratch->text,
                scratch->text_bytes);
        scratch->digests[operation] = digest(scratch);
    }
}

static void check_ghash(struct scratch *scratch, const struct kernel *kernel, bool with_polyval)
{
    struct hash_key *key = hash_key_behind(kernel, scratch->key);
    block *hash = scratch->state.blocks;

    fill(hash, BLOCK_BYTES);
    kernel->ghash->set_key(key, hash);
    ghash_prepare(kernel->ghash, key, MAX_TEXT_BYTES);
    start(scratch, CHECK_GHASH);
    kernel->ghash->absorb(key, hash, scratch->text, scratch->text_bytes);
    scratch->digests[CHECK_GHASH] = digest(scratch);
    if (!with_polyval)
        return;
    start(scratch, CHECK_POLYVAL);
    ghash_absorb_reversed(kernel->ghash, key, hash, scratch->text, scratch->text_bytes);
    scratch->digests[CHECK_POLYVAL] = digest(scratch);
}

static void set_gcm_keys(struct scratch *scratch, const struct kernel *kernel)
{
    block h = {0};

    if (kernel->stitch->set_keys != NULL) {
        kernel->stitch->set_keys(scratch->key, scratch->key_material, scratch->key_bytes);
        return;
    }
    kernel->aes->expand_key(scratch->key, scratch->key_material, scratch->key_bytes);
    aes_encrypt_block(kernel->aes, scratch->key, &h, &h);
    kernel->ghash->set_key(hash_key_behind(kernel, scratch->key), &h);
}

static void check_stitch(struct scratch *scratch, const struct kernel *kernel)
{
    struct gcm_state *state = &scratch->state.gcm;

    set_gcm_keys(scratch, kernel);
    ghash_prepare(kernel->ghash, hash_key_behind(kernel, scratch->key), MAX_TEXT_BYTES);
    for (size_t i = 0; i < 4; i++) {
        block tag;

        start(scratch, CHECK_STITCH + i);
        state->aad_bytes = PARTIAL_BLOCK;
        state->text_bytes = scratch->text_bytes;
        kernel->stitch->crypt[i / 2][i % 2](scratch->key, state, scratch->text, scratch->text,
                                            scratch->text_bytes);
        kernel->stitch->tag(scratch->key, state, &tag);
        state->first_counter.whole = tag.whole ^ state->keystream.whole; /* for the digest */
        scratch->digests[CHECK_STITCH + i] = digest(scratch);
    }
}

const uint64_t *self_test_digests(const struct kernel *kernel, operation_set operations,
                                  enum self_test_run run, void *workspace)
{
    struct scratch *scratch =
        (void *)((uint8_t *)workspace + -(uintptr_t)workspace % KEY_ALIGNMENT);
    bool with_gcm = (operations & OPERATION(GCM_OPERATIONS)) != 0;
    bool with_polyval = (operations & OPERATION(POLYVAL_OPERATION)) != 0;

    if (with_gcm)
        operations |=
            OPERATION(AES_ECB_ENCRYPT) | OPERATION(AES_CTR32) | OPERATION(AES_CTR32_PUBLIC);
    for (size_t check = 0; check < SELF_TEST_CHECKS; check++)
        scratch->digests[check] = 0;
    scratch->key = (void *)(scratch + 1);
    scratch->key_bytes = key_lengths[run];
    scratch->is_brief = run >= BRIEF_192;
    fill(scratch->key_material, scratch->key_bytes);
    kernel->aes->expand_key(scratch->key, scratch->key_material, scratch->key_bytes);
    check_aes(scratch, kernel->aes, operations);
    if ((with_gcm || with_polyval) && run == FULL_256) /* it knows no size of AES key */
        check_ghash(scratch, kernel, with_polyval);
    if (with_gcm && kernel->stitch != NULL)
        check_stitch(scratch, kernel);
    return scratch->digests;
}

static bool passes(const struct kernel *kernel, operation_set operations, enum self_test_run run,
                   void *workspace)
{
    const uint64_t *digests = self_test_digests(kernel, operations, run, workspace);

    for (size_t check = 0; check < SELF_TEST_CHECKS; check++)
        if (digests[check] != 0 && digests[check] != known_answers[check][run])
            return false;
    return true;
}

bool kernel_self_test(const struct kernel *kernel, operation_set operations, void *workspace)
{
    /* Hardware routines have code for each key size. Software, which is slow, loops over rounds. */
    bool is_hardware = (kernel->aes->needs & CPU_AES) != 0;

    return KEY_ALIGNMENT + sizeof(struct scratch) + hash_key_offset(kernel) +
                   kernel->ghash->key_size <=
               SELF_TEST_BYTES &&
           passes(kernel, operations, FULL_256, workspace) &&
           passes(kernel, operations, is_hardware ? FULL_192 : BRIEF_192, workspace) &&
           passes(kernel, operations, is_hardware ? FULL_128 : BRIEF_128, workspace);
}
