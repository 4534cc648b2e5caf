/* The key material of one context: where it lies, and how it is set, copied and wiped. */
#ifndef FASTAES_MODES_KEYS_H
#define FASTAES_MODES_KEYS_H

#include "kernels/operations.h"
#include "kernels/timing_mode.h"

#include <stdbool.h>

struct keys {
    const struct kernel *kernel;
    struct aes_key *aes;
    struct hash_key *hash; /* NULL in CTR */
};

enum keys_use { KEYS_FOR_CTR, KEYS_FOR_GCM };

size_t keys_storage_size(const struct kernel *kernel, enum keys_use use);

/* `storage` is aligned to KEY_ALIGNMENT. It is touched only as far as the keys grow. */
void keys_place(struct keys *keys, const struct kernel *kernel, enum keys_use use, void *storage);

void keys_set(const struct keys *keys, const uint8_t *key_material, size_t key_bytes);
void keys_copy(const struct keys *to, const struct keys *from);
void keys_wipe(const struct keys *keys);

/* out = in + AES(counter), in constant time even if the counter is secret. */
void keys_mask_block(const struct keys *keys, const block *counter, const block *in, block *out);

#endif
