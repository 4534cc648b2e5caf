#include "self_test.h"

#include "operations.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/*
 * One AES-256-GCM message of zeros, with no AAD. The key's bytes count up from 0, and its first 12
 * are the IV. The text is long enough for every kernel's widest path, and ends mid-block.
 */
enum { KEY_BYTES = 32, IV_BYTES = 12, TEXT_BYTES = 8192 + 512 + 37 };

static const uint8_t known_tag[BLOCK_BYTES] = {0x2e, 0x07, 0x52, 0x14, 0xc1, 0x35, 0xe7, 0x24,
                                               0x05, 0x3d, 0x3d, 0x1e, 0x4d, 0xd9, 0x45, 0x78};
static const block zeros;

struct trial {
    const struct kernel *kernel;
    struct aes_key *aes_key;
    struct hash_key *hash_key;
    uint8_t *text;
    uint8_t key_material[KEY_BYTES];
};

static struct gcm_state message_at(const struct trial *trial, uint32_t counter)
{
    struct gcm_state message = {.text_bytes = TEXT_BYTES};

    memcpy(message.counter.bytes, trial->key_material, IV_BYTES);
    message.first_counter = message.counter;
    store_be32(message.first_counter.bytes + IV_BYTES, 1);
    store_be32(message.counter.bytes + IV_BYTES, counter);
    return message;
}

static void set_keys(struct trial *trial)
{
    const struct kernel *kernel = trial->kernel;
    block h;

    for (size_t i = 0; i < KEY_BYTES; i++)
        trial->key_material[i] = (uint8_t)i;
    kernel->aes->expand_key(trial->aes_key, trial->key_material, KEY_BYTES);
    aes_encrypt_block(kernel->aes, trial->aes_key, &zeros, &h);
    kernel->ghash->set_key(trial->hash_key, &h);
    ghash_prepare(kernel->ghash, trial->hash_key, TEXT_BYTES);
}

/* Turns the zeros into ciphertext. */
static bool parts_give_known_tag(const struct trial *trial)
{
    const struct kernel *kernel = trial->kernel;
    struct gcm_state message = message_at(trial, 2);
    struct gcm_state tag_mask = message_at(trial, 1);
    uint8_t closing[2 * BLOCK_BYTES] = {0};
    block *tag = &message.hash;

    store_be64(closing + 8, UINT64_C(8) * TEXT_BYTES);
    aes_run(kernel->aes, AES_CTR32_PUBLIC, trial->aes_key, &message, trial->text, trial->text,
            TEXT_BYTES);
    kernel->ghash->absorb(trial->hash_key, tag, trial->text, TEXT_BYTES);
    kernel->ghash->absorb(trial->hash_key, tag, closing, sizeof closing);
    aes_run(kernel->aes, AES_CTR32_PUBLIC, trial->aes_key, &tag_mask, tag->bytes, tag->bytes,
            BLOCK_BYTES);
    return memcmp(tag->bytes, known_tag, BLOCK_BYTES) == 0;
}

static bool stitch_gives_known_tag(const struct trial *trial, aes_operation_fn *crypt)
{
    struct gcm_state message = message_at(trial, 2);
    block tag;

    crypt(trial->aes_key, &message, trial->text, trial->text, TEXT_BYTES);
    trial->kernel->stitch->tag(trial->aes_key, &message, &tag);
    return memcmp(tag.bytes, known_tag, BLOCK_BYTES) == 0;
}

/* A pass gives the tag only if the pass before it wrote the right text. */
static bool stitch_agrees(const struct trial *trial)
{
    const struct gcm_stitch *stitch = trial->kernel->stitch;

    return stitch_gives_known_tag(trial, stitch->crypt[DECRYPT][1]) &&
           stitch_gives_known_tag(trial, stitch->crypt[ENCRYPT][1]) &&
           stitch_gives_known_tag(trial, stitch->crypt[DECRYPT][1]);
}

enum self_test_result kernel_self_test(const struct kernel *kernel)
{
    size_t hash_key_at = hash_key_offset(kernel);
    size_t text_at = hash_key_at + round_up_to_key_alignment(kernel->ghash->key_size);
    uint8_t *memory = aligned_alloc(KEY_ALIGNMENT, round_up_to_key_alignment(text_at + TEXT_BYTES));

    if (memory == NULL)
        return SELF_TEST_NO_MEMORY;

    struct trial trial = {.kernel = kernel,
                          .aes_key = (void *)memory,
                          .hash_key = (void *)(memory + hash_key_at),
                          .text = memset(memory + text_at, 0, TEXT_BYTES)};

    set_keys(&trial);

    bool passed = parts_give_known_tag(&trial) && (kernel->stitch == NULL || stitch_agrees(&trial));

    free(memory);
    return passed ? SELF_TEST_PASSED : SELF_TEST_FAILED;
}
