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

/* Plans for `start` bytes ahead of the keys. That memory must be aligned to keys_alignment. */
struct keys keys_plan(const struct kernel *kernel, unsigned int extras, size_t start);
size_t keys_alignment(const struct keys *keys);

/* Comes first on new memory. */
void keys_mark_unused(struct keys *keys);

void keys_copy(struct keys *to, const struct keys *from);
void keys_wipe(struct keys *keys);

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

void keys_invert_and_run(struct keys *keys, enum aes_operation operation, void *state,
                         const uint8_t *in, uint8_t *out, size_t bytes);

/* Runs under the first AES key, which is inverted, or turned back, only when that is needed. */
ALWAYS_INLINE void keys_run(struct keys *keys, enum aes_operation operation, void *state,
                            const uint8_t *in, uint8_t *out, size_t bytes)
{
    if (aes_key(keys)->is_inverted == aes_needs_inverted_key(operation))
        aes_run(keys->kernel->aes, operation, aes_key(keys), state, in, out, bytes);
    else
        keys_invert_and_run(keys, operation, state, in, out, bytes);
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
