#include "keys.h"

#include "scrub.h"
#include "secret.h"

static const block zero_block;

size_t keys_storage_size(const struct kernel *kernel, enum keys_use use)
{
    return round_up_to_key_alignment(kernel->aes->key_size) +
           (use == KEYS_FOR_GCM ? round_up_to_key_alignment(kernel->ghash->key_size) : 0);
}

void keys_place(struct keys *keys, const struct kernel *kernel, enum keys_use use, void *storage)
{
    keys->kernel = kernel;
    keys->aes = storage;
    keys->aes->bytes_used = 0;
    keys->hash = NULL;
    if (use == KEYS_FOR_GCM) {
        keys->hash = hash_key_behind(kernel, keys->aes);
        keys->hash->bytes_used = 0;
    }
}

void keys_set(const struct keys *keys, const uint8_t *key_material, size_t key_bytes)
{
    DATA_INDEPENDENT_TIMING();
    /* The old keys may have grown further than the new ones will. */
    keys_wipe(keys);
    keys->kernel->aes->expand_key(keys->aes, key_material, key_bytes);
    if (keys->hash != NULL) {
        block h;

        keys_mask_block(keys, &zero_block, &zero_block, &h);
        keys->kernel->ghash->set_key(keys->hash, &h);
        secret_wipe(&h, sizeof h);
    }
}

void keys_copy(const struct keys *to, const struct keys *from)
{
    secret_copy(to->aes, from->aes, (size_t)from->aes->bytes_used);
    if (from->hash != NULL)
        secret_copy(to->hash, from->hash, (size_t)from->hash->bytes_used);
    scrub(0); /* the last word copied is still in a register */
}

void keys_wipe(const struct keys *keys)
{
    secret_wipe(keys->aes, (size_t)keys->aes->bytes_used);
    if (keys->hash != NULL)
        secret_wipe(keys->hash, (size_t)keys->hash->bytes_used);
}

void keys_mask_block(const struct keys *keys, const block *counter, const block *in, block *out)
{
    struct chain_state scratch = {.chain.whole = counter->whole};

    aes_run(keys->kernel->aes, AES_CTR32, keys->aes, &scratch, in->bytes, out->bytes, BLOCK_BYTES);
    secret_wipe(&scratch, sizeof scratch);
}
