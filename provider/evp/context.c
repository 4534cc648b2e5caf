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

struct cipher *cipher_allocate(const struct provider *provider, size_t bytes, size_t alignment)
{
    uint8_t *memory = allocate(provider, bytes + alignment - ALLOCATOR_ALIGNMENT);

    if (memory == NULL)
        return NULL;

    size_t slack = -(uintptr_t)memory & (alignment - 1);
    struct cipher *cipher = (void *)(memory + slack);

    cipher->slack = (uint8_t)slack;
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
    struct cipher *copy =
        cipher_allocate(original->provider, original->keys.end, keys_alignment(&original->keys));

    if (copy == NULL)
        return NULL;

    uint8_t slack = copy->slack;

    keys_copy(&copy->keys, &original->keys);
    copy->slack = slack;
    copy->has_long_iv = false;
    if (has_meter(copy)) /* the bytes so far are left for the original to report */
        meter_of(copy)->batch = meter_of(copy)->room = 0;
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

    if (has_meter(cipher))
        usage_report(meter_of(cipher), 0);
    if (cipher->has_long_iv)
        provider_free(provider, cipher->long_iv);
    keys_wipe_from(&cipher->keys, 0);
    provider_free(provider, memory);
}

bool cipher_make_room_for_iv(const struct descriptor *mode, struct cipher *cipher, uint64_t bytes)
{
    if (bytes != mode->iv_bytes && (bytes == 0 || bytes > mode->max_iv_bytes))
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_IV_LENGTH);
    return bytes <= BLOCK_BYTES || cipher->has_long_iv ||
           give_long_iv(cipher, cipher->iv.bytes, BLOCK_BYTES);
}
