/*
 * Each test runs one operation with AES-256 on a fixed text, in place, and compares a digest of the
 * text and the state. Every kernel has to give the same digests, and test/kernels checks the
 * kernels against the standards.
 */
#include "self_test.h"

/* Long enough for each kernel's widest path, and with something left over for a narrower one. */
enum {
    SERIAL_BYTES = 5 * BLOCK_BYTES,
    PARALLEL_BYTES = 3 * 512 + 7 * BLOCK_BYTES,
    BULK_BYTES = PARALLEL_BYTES + 512, /* a batch of eight vectors after those of twelve */
    CACHING_BYTES = 8192 + 512 + 2 * BLOCK_BYTES, /* also for all the powers of H */
    PARTIAL_BLOCK = 5,
    MAX_TEXT_BYTES = CACHING_BYTES + BLOCK_BYTES,
};

static const struct known_answer {
    size_t bytes;
    uint64_t digest;
} aes_answers[AES_OPERATIONS] = {
    [AES_ECB_ENCRYPT] = {BULK_BYTES, 0x9cc8cec8d40ce017},
    [AES_ECB_DECRYPT] = {BULK_BYTES, 0x36fcb923da08c237},
    [AES_CBC_ENCRYPT] = {SERIAL_BYTES, 0x5069e34688e6e29e},
    [AES_CTR32] = {PARALLEL_BYTES + PARTIAL_BLOCK, 0x638bd7a7ec2722ca},
    [AES_CTR32_PUBLIC] = {CACHING_BYTES + PARTIAL_BLOCK, 0x833bdb9cc1e4511f},
    [AES_CTR32_LITTLE_ENDIAN] = {PARALLEL_BYTES + PARTIAL_BLOCK, 0x8dab5ed1fa6e7b3e},
    [AES_CBC_DECRYPT] = {BULK_BYTES, 0x53d93dab454dec2c},
    [AES_CFB_ENCRYPT] = {SERIAL_BYTES, 0x495694d581abb7b3},
    [AES_CFB_DECRYPT] = {BULK_BYTES, 0xb4c82903bb8e8abc},
    [AES_XTS_ENCRYPT] = {PARALLEL_BYTES, 0x656b72b94892aa53},
    [AES_XTS_DECRYPT] = {PARALLEL_BYTES, 0x41c84d37820f8bab},
    [AES_OCB_ENCRYPT] = {PARALLEL_BYTES, 0x8aec23d1b27bbbbd},
    [AES_OCB_DECRYPT] = {PARALLEL_BYTES, 0x5fe84932b9c540b0},
    [AES_WRAP_ENCRYPT] = {SERIAL_BYTES, 0x99b0042d0033a4f7},
    [AES_WRAP_DECRYPT] = {SERIAL_BYTES, 0xca12ecc91404f0ad},
};

static const struct known_answer absorb_answer = {CACHING_BYTES + PARTIAL_BLOCK,
                                                  0x48302ca1f457efa7};
static const struct known_answer reversed_answer = {CACHING_BYTES, 0xb6889cbfbb24ed8f};

/* Indexed as gcm_stitch.crypt is. */
static const struct known_answer stitch_answers[2][2] = {
    [DECRYPT] = {{PARALLEL_BYTES + PARTIAL_BLOCK, 0xccf62384f83ab02c},
                 {CACHING_BYTES + PARTIAL_BLOCK, 0x0a965f1bd1a8e91a}},
    [ENCRYPT] = {{PARALLEL_BYTES + PARTIAL_BLOCK, 0x7290b606b99f0bf1},
                 {CACHING_BYTES + PARTIAL_BLOCK, 0xf6fef0dc43c0c835}},
};

enum { KEY_BYTES = 32, STATE_BYTES = 3 * BLOCK_BYTES };

struct bench {
    _Alignas(KEY_ALIGNMENT) union {
        block blocks[STATE_BYTES / BLOCK_BYTES]; /* those that are set and digested */
        struct gcm_state gcm;
        struct ocb_state ocb;
    } state;
    uint8_t key_material[KEY_BYTES];
    uint8_t text[MAX_TEXT_BYTES];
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

static void start(struct bench *bench, const struct known_answer *answer)
{
    fill(bench->state.blocks, STATE_BYTES);
    fill(bench->text, answer->bytes);
}

static bool matches(const struct bench *bench, const struct known_answer *answer)
{
    return add_to_digest(add_to_digest(0, bench->state.blocks, STATE_BYTES), bench->text,
                         answer->bytes) == answer->digest;
}

static void start_ocb(struct bench *bench)
{
    struct ocb_state *ocb = &bench->state.ocb;
    block_vector step = {0, 0};

    /* blocks_done is in the last of the digested blocks, and zero is alike in both byte orders. */
    bench->state.blocks[2].whole = step;
    fill(ocb->doublings, sizeof ocb->doublings);
    for (unsigned i = 0; i < OCB_STEPS; i++) {
        step ^= ocb->doublings[__builtin_ctz(i + 1)].whole;
        ocb->steps[i].whole = step;
    }
}

static bool aes_operation_works(struct bench *bench, const struct aes_part *part,
                                enum aes_operation operation)
{
    const struct known_answer *answer = &aes_answers[operation];

    if (bench->key->is_inverted != aes_needs_inverted_key(operation))
        part->invert_key(bench->key);
    start(bench, answer);
    if (operation == AES_OCB_ENCRYPT || operation == AES_OCB_DECRYPT)
        start_ocb(bench);
    aes_run(part, operation, bench->key, &bench->state, bench->text, bench->text, answer->bytes);
    return matches(bench, answer);
}

static bool ghash_works(struct bench *bench, const struct kernel *kernel, bool with_reversal)
{
    struct hash_key *key = hash_key_behind(kernel, bench->key);
    block *hash = bench->state.blocks;

    fill(hash, BLOCK_BYTES);
    kernel->ghash->set_key(key, hash);
    ghash_prepare(kernel->ghash, key, MAX_TEXT_BYTES);
    start(bench, &absorb_answer);
    kernel->ghash->absorb(key, hash, bench->text, absorb_answer.bytes);
    if (!matches(bench, &absorb_answer))
        return false;
    if (!with_reversal)
        return true;
    start(bench, &reversed_answer);
    ghash_absorb_reversed(kernel->ghash, key, hash, bench->text, reversed_answer.bytes);
    return matches(bench, &reversed_answer);
}

static void set_gcm_keys(struct bench *bench, const struct kernel *kernel)
{
    block h = {0};

    if (kernel->stitch->set_keys != NULL) {
        kernel->stitch->set_keys(bench->key, bench->key_material, KEY_BYTES);
        return;
    }
    kernel->aes->expand_key(bench->key, bench->key_material, KEY_BYTES);
    aes_encrypt_block(kernel->aes, bench->key, &h, &h);
    kernel->ghash->set_key(hash_key_behind(kernel, bench->key), &h);
}

static bool stitch_works(struct bench *bench, const struct kernel *kernel)
{
    struct gcm_state *state = &bench->state.gcm;

    set_gcm_keys(bench, kernel);
    ghash_prepare(kernel->ghash, hash_key_behind(kernel, bench->key), MAX_TEXT_BYTES);
    for (size_t i = 0; i < 4; i++) {
        const struct known_answer *answer = &stitch_answers[i / 2][i % 2];
        block tag;

        start(bench, answer);
        state->aad_bytes = PARTIAL_BLOCK;
        state->text_bytes = answer->bytes;
        kernel->stitch->crypt[i / 2][i % 2](bench->key, state, bench->text, bench->text,
                                            answer->bytes);
        kernel->stitch->tag(bench->key, state, &tag);
        state->first_counter = tag; /* which brings it into the digest */
        if (!matches(bench, answer))
            return false;
    }
    return true;
}

bool kernel_self_test(const struct kernel *kernel, operation_set operations, void *workspace)
{
    struct bench *bench = (void *)((uint8_t *)workspace + -(uintptr_t)workspace % KEY_ALIGNMENT);
    bool with_gcm = (operations & OPERATION(GCM_OPERATIONS)) != 0;
    bool with_polyval = (operations & OPERATION(POLYVAL_OPERATION)) != 0;

    if (KEY_ALIGNMENT + sizeof *bench + hash_key_offset(kernel) + kernel->ghash->key_size >
        SELF_TEST_BYTES)
        return false;
    if (with_gcm)
        operations |=
            OPERATION(AES_ECB_ENCRYPT) | OPERATION(AES_CTR32) | OPERATION(AES_CTR32_PUBLIC);
    bench->key = (void *)(bench + 1);
    fill(bench->key_material, KEY_BYTES);
    kernel->aes->expand_key(bench->key, bench->key_material, KEY_BYTES);
    for (enum aes_operation operation = 0; operation < AES_OPERATIONS; operation++)
        if ((operations & OPERATION(operation)) != 0 &&
            !aes_operation_works(bench, kernel->aes, operation))
            return false;
    if ((with_gcm || with_polyval) && !ghash_works(bench, kernel, with_polyval))
        return false;
    return !with_gcm || kernel->stitch == NULL || stitch_works(bench, kernel);
}
