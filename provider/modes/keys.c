#include "keys.h"

#include "scrub.h"

void keys_copy(struct keys *to, const struct keys *from)
{
    const size_t places[] = {from->aes_at, from->hash_at, from->second_at};

    secret_copy(to, from, from->aes_at);
    keys_mark_unused(to);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const uint32_t *bytes_used = key_at(from, places[i]); /* it opens every kind of key */

        if (places[i] != 0)
            secret_copy(key_at(to, places[i]), bytes_used, *bytes_used);
    }
    scrub(0); /* the last word copied is still in a register */
}

void keys_wipe_from(struct keys *keys, size_t place)
{
    if (keys->hash_at != 0)
        secret_wipe(hash_key(keys), hash_key(keys)->bytes_used);
    if (keys->second_at != 0)
        secret_wipe(second_key(keys), second_key(keys)->bytes_used);
    secret_wipe(key_at(keys, place), keys->aes_at - place + aes_key(keys)->bytes_used);
}

void keys_set(struct keys *keys, const uint8_t *material, size_t key_bytes)
{
    keys_wipe_old(keys);
    keys->kernel->aes->expand_key(aes_key(keys), material, key_bytes);
}

void keys_invert(struct keys *keys)
{
    DATA_INDEPENDENT_TIMING(); /* an init that brings only an IV comes here */
    keys->kernel->aes->invert_key(aes_key(keys));
}
