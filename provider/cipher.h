/* What the CTR and GCM adapters share: the life of a context, its key, and argument checks. */
#ifndef FASTAES_CIPHER_H
#define FASTAES_CIPHER_H

#include "host/provider.h"
#include "modes/gcm.h"

/* Opens each adapter's context. The keys follow that context in the same allocation. */
struct cipher {
    const struct provider *provider;
    void *allocation;
    struct keys keys;
    uint16_t context_size;
    uint8_t key_bytes;
    bool has_key;
    enum direction direction;
};

/* Returns a context of `context_size` bytes, zero beyond its struct cipher, or NULL. */
void *cipher_new(const struct provider *provider, size_t context_size, enum keys_use use,
                 size_t key_bytes);
OSSL_FUNC_cipher_dupctx_fn cipher_duplicate;
OSSL_FUNC_cipher_freectx_fn cipher_free;

/* Fails, changing nothing, on a wrong length. */
bool cipher_set_key(struct cipher *cipher, const uint8_t *key, size_t key_bytes);

static inline bool cipher_check_room(const struct cipher *cipher, size_t room, size_t bytes)
{
    return room >= bytes || FAIL(cipher->provider, PROV_R_OUTPUT_BUFFER_TOO_SMALL,
                                 "%zu bytes do not fit in %zu", bytes, room);
}

/* Some OpenSSL releases pass a negative int through as a size_t. */
static inline bool is_negative_length(size_t bytes)
{
    return bytes > PTRDIFF_MAX;
}

#endif
