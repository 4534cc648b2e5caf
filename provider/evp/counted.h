/*
 * The calls that stand in front of a cipher's own when the `counters` setting is on. With it off,
 * OpenSSL never sees them, and contexts have no meter.
 */
#ifndef FASTAES_EVP_COUNTED_H
#define FASTAES_EVP_COUNTED_H

#include "context.h"

void *counted_new(const struct provider *provider, const struct descriptor *mode, size_t key_bytes,
                  const char *mode_name);
void *counted_duplicate(const struct descriptor *mode, void *context);
void counted_free(const struct descriptor *mode, void *context);

/* It lies between the mode's own context and the keys. */
static inline struct usage_meter *meter_of(const struct descriptor *mode, void *context)
{
    return (struct usage_meter *)((uint8_t *)context + mode->context_size);
}

/* Returns false if it is time for usage_report instead. No bytes gather in a shareable context. */
ALWAYS_INLINE bool counted_try(const struct descriptor *mode, void *context, size_t bytes)
{
    struct usage_meter *meter = meter_of(mode, context);

    if (!mode->is_shareable)
        return usage_hold_back(meter, bytes);
    if (!is_negative_length(bytes))
        atomic_fetch_add_explicit(&meter->counters->bytes, bytes, memory_order_relaxed);
    return true;
}

/*
 * Each has its own copy of the cipher's call, since a jump to that costs a packet 1%. So can the
 * place where it starts within a cache line.
 */
#define WITH_CALL_INLINED __attribute__((flatten, aligned(64)))

#define DEFINE_COUNTED_INIT(call)                                                                  \
    WITH_CALL_INLINED static int counted_##call(void *context, const uint8_t *key,                 \
                                                size_t key_bytes, const uint8_t *iv,               \
                                                size_t iv_bytes, const OSSL_PARAM params[])        \
    {                                                                                              \
        if (__builtin_expect(key != NULL, false))                                                  \
            usage_count_key(meter_of(&descriptor, context));                                       \
        return call(context, key, key_bytes, iv, iv_bytes, params);                                \
    }

/*
 * AAD, which has no output, is not counted. Reporting has a function of its own, so that the usual
 * path saves no registers.
 */
#define DEFINE_COUNTED_CRYPT(call)                                                                 \
    __attribute__((noinline)) static int reported_##call(void *context, uint8_t *out,              \
                                                         size_t *written, size_t room,             \
                                                         const uint8_t *in, size_t bytes)          \
    {                                                                                              \
        if (!is_negative_length(bytes))                                                            \
            usage_report(meter_of(&descriptor, context), bytes);                                   \
        return evp_##call(context, out, written, room, in, bytes);                                 \
    }                                                                                              \
    WITH_CALL_INLINED static int counted_##call(void *context, uint8_t *out, size_t *written,      \
                                                size_t room, const uint8_t *in, size_t bytes)      \
    {                                                                                              \
        if (!counted_try(&descriptor, context, out != NULL ? bytes : 0))                           \
            return reported_##call(context, out, written, room, in, bytes);                        \
        return evp_##call(context, out, written, room, in, bytes);                                 \
    }

#define DEFINE_COUNTED_CALLS(mode_name)                                                            \
    static const char counted_name[] = mode_name;                                                  \
    static void *counted_dupctx(void *context)                                                     \
    {                                                                                              \
        return counted_duplicate(&descriptor, context);                                            \
    }                                                                                              \
    static void counted_freectx(void *context)                                                     \
    {                                                                                              \
        counted_free(&descriptor, context);                                                        \
    }                                                                                              \
    DEFINE_COUNTED_INIT(encrypt_init)                                                              \
    DEFINE_COUNTED_INIT(decrypt_init)                                                              \
    DEFINE_COUNTED_CRYPT(update)

#define DEFINE_COUNTED_NEW(bits)                                                                   \
    static void *counted_new_##bits(void *provider)                                                \
    {                                                                                              \
        return counted_new(provider, &descriptor, (bits) / 8, counted_name);                       \
    }

/*
 * These open each dispatch table. OpenSSL takes the first entry of each kind, so the whole table
 * counts, and the table from just after them does not.
 */
#define COUNTED_FUNCTIONS(id, raw)                                                                 \
    DISPATCH(OSSL_FUNC_CIPHER_NEWCTX, counted_new_##id),                                           \
        DISPATCH(OSSL_FUNC_CIPHER_ENCRYPT_INIT, counted_encrypt_init),                             \
        DISPATCH(OSSL_FUNC_CIPHER_DECRYPT_INIT, counted_decrypt_init),                             \
        DISPATCH(OSSL_FUNC_CIPHER_UPDATE, counted_update), DISPATCH(OSSL_FUNC_CIPHER_CIPHER, raw), \
        DISPATCH(OSSL_FUNC_CIPHER_FREECTX, counted_freectx),                                       \
        DISPATCH(OSSL_FUNC_CIPHER_DUPCTX, counted_dupctx)

enum { COUNTED_FUNCTION_COUNT = 7 };

/* Switches a list of this module's ciphers, which ends with an empty entry, to counting. */
void counted_switch_on(OSSL_ALGORITHM *algorithms);

#endif
