#include "cipher.h"

#include "host/usage.h"
#include "secret.h"

#include <openssl/err.h>
#include <stdlib.h>

/* malloc with slack avoids aligned_alloc's splitting and freeing of a larger chunk. */
static struct cipher *allocate(const struct provider *provider, size_t context_size,
                               enum keys_use use, void **allocation)
{
    size_t size = context_size + keys_storage_size(&provider->selection.kernel, use);
    uint8_t *memory = malloc(size + KEY_ALIGNMENT - 1);

    *allocation = memory;
    if (memory == NULL) {
        (void)FAIL(provider, ERR_R_MALLOC_FAILURE, "no memory for a cipher context");
        return NULL;
    }
    return (void *)(memory + (-(uintptr_t)memory & (KEY_ALIGNMENT - 1)));
}

static void attach_storage(struct cipher *cipher, enum keys_use use, void *allocation)
{
    cipher->allocation = allocation;
    keys_place(&cipher->keys, &cipher->provider->selection.kernel, use,
               (uint8_t *)cipher + cipher->context_size);
}

void *cipher_new(const struct provider *provider, size_t context_size, enum keys_use use,
                 size_t key_bytes)
{
    size_t padded_size = round_up_to_key_alignment(context_size);
    void *allocation;
    struct cipher *cipher = allocate(provider, padded_size, use, &allocation);

    if (cipher == NULL)
        return NULL;
    secret_wipe(cipher, padded_size);
    cipher->provider = provider;
    cipher->context_size = (uint16_t)padded_size;
    cipher->key_bytes = (uint8_t)key_bytes;
    attach_storage(cipher, use, allocation);
    return cipher;
}

void *cipher_duplicate(void *context)
{
    const struct cipher *original = context;
    enum keys_use use = original->keys.hash != NULL ? KEYS_FOR_GCM : KEYS_FOR_CTR;
    void *allocation;
    struct cipher *copy = allocate(original->provider, original->context_size, use, &allocation);

    if (copy == NULL)
        return NULL;
    secret_copy(copy, original, original->context_size);
    attach_storage(copy, use, allocation);
    keys_copy(&copy->keys, &original->keys);
    return copy;
}

void cipher_free(void *context)
{
    struct cipher *cipher = context;

    if (cipher == NULL)
        return;

    void *allocation = cipher->allocation;

    keys_wipe(&cipher->keys);
    secret_wipe(cipher, cipher->context_size);
    free(allocation);
}

bool cipher_set_key(struct cipher *cipher, const uint8_t *key, size_t key_bytes)
{
    if (key_bytes != cipher->key_bytes)
        return FAIL(cipher->provider, PROV_R_INVALID_KEY_LENGTH, "the key has %zu bytes, not %d",
                    key_bytes, cipher->key_bytes);
    keys_set(&cipher->keys, key, key_bytes);
    cipher->has_key = true;
    usage_note_key();
    return true;
}
