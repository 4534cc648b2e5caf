/* The keys of one context: where they lie, and how they are set, copied and wiped. */
#ifndef FASTAES_MODES_KEYS_H
#define FASTAES_MODES_KEYS_H

#include "kernels/operations.h"
#include "kernels/timing_mode.h"

/* What a mode needs besides its AES key. The second AES key may be the inverse of the first. */
enum { WITH_HASH_KEY = 1 << 0, WITH_SECOND_KEY = 1 << 1 };

/*
 * Opens a piece of memory that ends with the keys. Their places count from its start, so a copy of
 * it needs no mending. An absent key is at 0.
 */
struct keys {
    const struct kernel *kernel;
    uint16_t aes_at, hash_at, second_at, end;
};

/* Copies the whole piece of memory, as far as the keys have grown. */
void keys_copy(struct keys *to, const struct keys *from);

/* Wipes it likewise, from a place no later than the first key. */
void keys_wipe_from(struct keys *keys, size_t place);

/* Sets the first AES key. */
void keys_set(struct keys *keys, const uint8_t *material, size_t key_bytes);

static inline void *key_at(const struct keys *keys, size_t place)
{
    return (uint8_t *)keys + place;
}

static inline struct aes_key *aes_key(struct keys *keys)
{
    return key_at(keys, keys->aes_at);
}

static inline struct hash_key *hash_key(struct keys *keys)
{
    return key_at(keys, keys->hash_at);
}

static inline struct aes_key *second_key(struct keys *keys)
{
    return key_at(keys, keys->second_at);
}

static inline size_t keys_alignment(const struct keys *keys)
{
    size_t for_aes = keys->kernel->aes->key_alignment;
    size_t for_hash = keys->hash_at != 0 ? keys->kernel->ghash->key_alignment : 0;

    return round_up(for_aes > for_hash ? for_aes : for_hash, BLOCK_BYTES);
}

/* Plans for `start` bytes ahead of the keys. That memory must be aligned to keys_alignment. */
ALWAYS_INLINE struct keys keys_plan(const struct kernel *kernel, unsigned int extras, size_t start)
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

/* Comes first on new memory. */
static inline void keys_mark_unused(struct keys *keys)
{
    aes_key(keys)->bytes_used = 0;
    if (keys->hash_at != 0)
        hash_key(keys)->bytes_used = 0;
    if (keys->second_at != 0)
        second_key(keys)->bytes_used = 0;
}

/* Comes before new keys, which may not grow as far as the old ones did. */
static inline void keys_wipe_old(struct keys *keys)
{
    if (aes_key(keys)->bytes_used != 0)
        keys_wipe_from(keys, keys->aes_at);
}

void keys_invert(struct keys *keys);

/* Which way the first AES key works. It has been set. */
static inline enum direction keys_direction(struct keys *keys)
{
    return aes_key(keys)->is_inverted ? DECRYPT : ENCRYPT;
}

/* An init does this, never an update: threads share keyed contexts that OpenSSL only reads. */
static inline void keys_turn(struct keys *keys, enum direction direction)
{
    if (RARELY(keys_direction(keys) != direction))
        keys_invert(keys);
}

/* Runs under the first AES key, which has been turned the way that the operation needs. */
ALWAYS_INLINE void keys_run(struct keys *keys, enum aes_operation operation, void *state,
                            const uint8_t *in, uint8_t *out, size_t bytes)
{
    aes_run(keys->kernel->aes, operation, aes_key(keys), state, in, out, bytes);
}

/*
 * In a busy server a context has left the cache since its last record. The addresses here wait for
 * no load, so all the misses overlap. A larger key starts with what a short record needs.
 */
ALWAYS_INLINE void keys_prefetch(const struct keys *keys)
{
    enum { LINE_BYTES = 64, GROUP_BYTES = 256, MOST_BYTES = 1024 };

#pragma GCC unroll 16
    for (size_t place = LINE_BYTES; place < MOST_BYTES; place += LINE_BYTES) {
        if (place % GROUP_BYTES == 0 && place >= keys->end)
            break;
        __builtin_prefetch(key_at(keys, place));
    }
}

#endif
