#include "keys.h"

#include "scrub.h"

size_t keys_alignment(const struct keys *keys)
{
    size_t for_aes = keys->kernel->aes->key_alignment;
    size_t for_hash = keys->hash_at != 0 ? keys->kernel->ghash->key_alignment : 0;

    return round_up(for_aes > for_hash ? for_aes : for_hash, BLOCK_BYTES);
}

struct keys keys_plan(const struct kernel *kernel, unsigned int extras, size_t start)
{
    struct keys keys = {kernel, .hash_at = extras & WITH_HASH_KEY};
    size_t aes_at = round_up(start, keys_alignment(&keys));
    size_t end = aes_at + kernel->aes->key_size;

    if (extras & WITH_HASH_KEY) {
        keys.hash_at = (uint16_t)(aes_at + hash_key_offset(kernel));
        end = keys.hash_at + kernel->ghash->key_size;
    }
    if (extras & WITH_SECOND_KEY) {
        keys.second_at = (uint16_t)round_up(end, keys_alignment(&keys));
        end = keys.second_at + kernel->aes->key_size;
    }
    keys.aes_at = (uint16_t)aes_at;
    keys.end = (uint16_t)end;
    return keys;
}

/* Every kind of key opens with its bytes_used. */
static size_t bytes_used_at(const struct keys *keys, size_t place)
{
    return place != 0 ? *(const uint32_t *)key_at(keys, place) : 0;
}

void keys_mark_unused(struct keys *keys)
{
    aes_key(keys)->bytes_used = 0;
    if (keys->hash_at != 0)
        hash_key(keys)->bytes_used = 0;
    if (keys->second_at != 0)
        second_key(keys)->bytes_used = 0;
}

void keys_copy(struct keys *to, const struct keys *from)
{
    const size_t places[] = {from->aes_at, from->hash_at, from->second_at};

    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        secret_copy(key_at(to, places[i]), key_at(from, places[i]), bytes_used_at(from, places[i]));
    scrub(0); /* the last word copied is still in a register */
}

void keys_wipe(struct keys *keys)
{
    secret_wipe(aes_key(keys), bytes_used_at(keys, keys->aes_at));
    secret_wipe(hash_key(keys), bytes_used_at(keys, keys->hash_at));
    secret_wipe(second_key(keys), bytes_used_at(keys, keys->second_at));
}

void keys_set(struct keys *keys, const uint8_t *material, size_t key_bytes)
{
    DATA_INDEPENDENT_TIMING();
    keys_wipe(keys); /* the old keys may have grown further than the new ones will */
    keys->kernel->aes->expand_key(aes_key(keys), material, key_bytes);
}

void keys_invert_and_run(struct keys *keys, enum aes_operation operation, void *state,
                         const uint8_t *in, uint8_t *out, size_t bytes)
{
    keys->kernel->aes->invert_key(aes_key(keys));
    aes_run(keys->kernel->aes, operation, aes_key(keys), state, in, out, bytes);
}
