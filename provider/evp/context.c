#include "context.h"

#include <openssl/err.h>

/* What every allocator grants. */
enum { ALLOCATOR_ALIGNMENT = 8 };

static void *allocate(const struct provider *provider, size_t bytes)
{
    void *memory = provider_allocate(provider, bytes);

    if (memory == NULL)
        (void)FAIL(provider, ERR_R_MALLOC_FAILURE, "no memory for a cipher context");
    return memory;
}

/* Starts as a copy of `original`, or as zeros. Its keys are unused. */
static struct cipher *new_context(const struct provider *provider, struct keys plan,
                                  const struct cipher *original)
{
    size_t alignment = keys_alignment(&plan);
    uint8_t *memory = allocate(provider, plan.end + alignment - ALLOCATOR_ALIGNMENT);

    if (memory == NULL)
        return NULL;

    size_t slack = -(uintptr_t)memory & (alignment - 1);
    struct cipher *cipher = (void *)(memory + slack);

    if (original != NULL)
        secret_copy(cipher, original, plan.aes_at);
    else
        secret_wipe(cipher, plan.aes_at);
    cipher->keys = plan;
    cipher->provider = provider;
    cipher->slack = (uint8_t)slack;
    cipher->has_long_iv = false;
    keys_mark_unused(&cipher->keys);
    return cipher;
}

void *cipher_new(const struct provider *provider, const struct descriptor *mode, size_t key_bytes)
{
    struct keys plan = keys_plan(&provider->selection.kernel, mode->extra_keys, mode->context_size);
    struct cipher *cipher = new_context(provider, plan, NULL);

    if (cipher != NULL) {
        cipher->key_bytes = (uint8_t)key_bytes;
        cipher->iv_bytes = (uint8_t)mode->iv_bytes;
        cipher->tag_bytes = (uint8_t)mode->tag_bytes;
    }
    return cipher;
}

static bool give_long_iv(struct cipher *cipher, const uint8_t *contents, size_t bytes)
{
    uint8_t *iv = allocate(cipher->provider, LONGEST_IV_BYTES);

    if (iv == NULL)
        return false;
    memset(iv, 0, LONGEST_IV_BYTES);
    cipher->long_iv = memcpy(iv, contents, bytes);
    cipher->has_long_iv = true;
    return true;
}

void *cipher_duplicate(void *context)
{
    const struct cipher *original = context;
    struct cipher *copy = new_context(original->provider, original->keys, original);

    if (copy == NULL)
        return NULL;
    keys_copy(&copy->keys, &original->keys);
    if (original->has_long_iv && !give_long_iv(copy, original->long_iv, LONGEST_IV_BYTES)) {
        cipher_free(copy);
        return NULL;
    }
    return copy;
}

void cipher_free(void *context)
{
    struct cipher *cipher = context;

    if (cipher == NULL)
        return;

    const struct provider *provider = cipher->provider;
    uint8_t *memory = (uint8_t *)cipher - cipher->slack;

    if (cipher->has_long_iv)
        provider_free(provider, cipher->long_iv);
    keys_wipe(&cipher->keys);
    secret_wipe(cipher, cipher->keys.aes_at);
    provider_free(provider, memory);
}

bool cipher_make_room_for_iv(const struct descriptor *mode, struct cipher *cipher, uint64_t bytes)
{
    if (bytes != mode->iv_bytes && (bytes == 0 || bytes > mode->max_iv_bytes))
        return FAIL(cipher->provider, PROV_R_INVALID_IV_LENGTH,
                    "this mode takes no IV of %llu bytes", (unsigned long long)bytes);
    return bytes <= BLOCK_BYTES || cipher->has_long_iv ||
           give_long_iv(cipher, cipher->iv.bytes, BLOCK_BYTES);
}
