#include "gcm_cipher.h"

#include "host/params.h"

#include <string.h>

void *gcm_cipher_new(const struct provider *provider, size_t key_bytes)
{
    struct gcm_cipher *gcm = cipher_new(provider, sizeof *gcm, KEYS_FOR_GCM, key_bytes);

    if (gcm != NULL)
        gcm->iv_bytes = GCM_STANDARD_IV_BYTES;
    return gcm;
}

ALWAYS_INLINE void store_iv(struct gcm_cipher *gcm, const uint8_t *iv, size_t iv_bytes)
{
    if (iv_bytes == GCM_STANDARD_IV_BYTES) {
        store_le64(gcm->iv, load_le64(iv));
        store_le32(gcm->iv + 8, load_le32(iv + 8));
    } else {
        memmove(gcm->iv, iv, iv_bytes);
    }
    gcm->iv_bytes = (uint8_t)iv_bytes;
    gcm->iv_state = IV_PENDING;
    gcm->iv_was_drawn = false;
}

__attribute__((noinline)) static int init_any(struct gcm_cipher *gcm, const uint8_t *key,
                                              size_t key_bytes, const uint8_t *iv, size_t iv_bytes,
                                              const OSSL_PARAM params[])
{
    if (iv != NULL && !gcm_check_iv_length(gcm, iv_bytes))
        return false;
    if (key != NULL) {
        if (!cipher_set_key(&gcm->base, key, key_bytes))
            return false;
        gcm->tls_records_sealed = 0;
    }
    if (iv != NULL)
        store_iv(gcm, iv, iv_bytes);
    return params == NULL || gcm_cipher_set_params(gcm, params);
}

ALWAYS_INLINE int init(struct gcm_cipher *gcm, enum direction direction, const uint8_t *key,
                       size_t key_bytes, const uint8_t *iv, size_t iv_bytes,
                       const OSSL_PARAM params[])
{
    gcm->base.direction = direction;
    if (key != NULL || params != NULL || iv == NULL || iv_bytes != GCM_STANDARD_IV_BYTES)
        return init_any(gcm, key, key_bytes, iv, iv_bytes, params);
    store_iv(gcm, iv, GCM_STANDARD_IV_BYTES);
    return true;
}

int gcm_cipher_encrypt_init(void *context, const unsigned char *key, size_t key_bytes,
                            const unsigned char *iv, size_t iv_bytes, const OSSL_PARAM params[])
{
    return init(context, ENCRYPT, key, key_bytes, iv, iv_bytes, params);
}

int gcm_cipher_decrypt_init(void *context, const unsigned char *key, size_t key_bytes,
                            const unsigned char *iv, size_t iv_bytes, const OSSL_PARAM params[])
{
    return init(context, DECRYPT, key, key_bytes, iv, iv_bytes, params);
}

ALWAYS_INLINE bool ensure_running(struct gcm_cipher *gcm)
{
    if (gcm->iv_state == IV_RUNNING)
        return true;
    if (!gcm->base.has_key || gcm->iv_state == IV_SPENT ||
        (gcm->iv_state == IV_NONE && !gcm_iv_draw(gcm)))
        return false;
    gcm_start_with_stored_iv(gcm);
    return true;
}

ALWAYS_INLINE bool finish(struct gcm_cipher *gcm)
{
    if (gcm->base.direction == ENCRYPT) {
        gcm->iv_state = IV_SPENT;
        gcm->tag_bytes = GCM_TAG_BYTES;
        gcm_tag(&gcm->stream, &gcm->base.keys, &gcm->tag);
        return true;
    }
    if (gcm->tag_bytes == 0)
        return false;
    gcm->iv_state = IV_SPENT;
    return gcm_tag_matches(&gcm->stream, &gcm->base.keys, &gcm->tag, gcm->tag_bytes);
}

/* No input means the end of the message, and no output means AAD. Fails silently. */
ALWAYS_INLINE bool process(struct gcm_cipher *gcm, uint8_t *out, size_t *written, const uint8_t *in,
                           size_t bytes)
{
    /* With 64 bits, a negative length is beyond GCM's limits anyway. */
    if (sizeof bytes < sizeof(uint64_t) && is_negative_length(bytes))
        return false;
    if (gcm->awaits_tls_record)
        return gcm_tls_process_record(gcm, out, written, in, bytes);
    if (!ensure_running(gcm))
        return false;
    if (in == NULL) {
        *written = 0;
        return finish(gcm);
    }
    *written = bytes;
    if (out == NULL)
        return gcm_add_aad(&gcm->stream, &gcm->base.keys, in, bytes);
    return gcm_crypt(&gcm->stream, &gcm->base.keys, in, out, bytes, gcm->base.direction);
}

__attribute__((cold)) static const char *why_update_failed(const struct gcm_cipher *gcm)
{
    if (!gcm->base.has_key)
        return "AES-GCM has no key";
    if (gcm->iv_state == IV_NONE)
        return "AES-GCM has no IV";
    if (gcm->iv_state == IV_SPENT)
        return "the message was rejected or has ended; the next needs a new IV";
    return "AAD came after data, the message is too long, or no tag was set";
}

ALWAYS_INLINE void prefetch_lines(uintptr_t storage, size_t first, size_t end)
{
#pragma GCC unroll 16
    for (size_t line = first; line < end; line++)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the line may lie beyond a smaller key */
        __builtin_prefetch((const void *)(storage + line * KEY_ALIGNMENT), 0, 2);
}

/*
 * In a busy server the context has left the cache since its last record. These addresses need no
 * load, so all the misses overlap. Keys lie in the order in which longer texts need them, and the
 * steps are those of vaes512.
 */
ALWAYS_INLINE void prefetch_keys(const struct gcm_cipher *gcm, size_t bytes)
{
    uintptr_t storage = (uintptr_t)gcm + round_up_to_key_alignment(sizeof *gcm);

    if (bytes <= 64) { /* usually the AAD, ahead of the text */
        prefetch_lines(storage, 0, 8);
        return;
    }
    prefetch_lines(storage, 8, 18);
    if (bytes > 512)
        prefetch_lines(storage, 18, 24);
    if (bytes > 1536)
        prefetch_lines(storage, 24, 30);
}

/* Where this starts within a cache line moves a 16 KiB record by 1.5% on Zen 5. */
__attribute__((aligned(64))) int gcm_cipher_update(void *context, unsigned char *out,
                                                   size_t *written, size_t room,
                                                   const unsigned char *in, size_t bytes)
{
    struct gcm_cipher *gcm = context;

    if (bytes == 0) {
        *written = 0;
        return true;
    }
    prefetch_keys(gcm, bytes);
    if (!cipher_check_room(&gcm->base, room, bytes))
        return false;
    if (process(gcm, out, written, in, bytes))
        return true;
    *written = 0;
    return FAIL(gcm->base.provider, PROV_R_CIPHER_OPERATION_FAILED, "%s", why_update_failed(gcm));
}

int gcm_cipher_final(void *context, unsigned char *out, size_t *written, size_t room ossl_unused)
{
    *written = 0;
    return process(context, out, written, NULL, 0);
}

int gcm_cipher_cipher(void *context, unsigned char *out, size_t *written, size_t room,
                      const unsigned char *in, size_t bytes)
{
    struct gcm_cipher *gcm = context;
    bool succeeded =
        cipher_check_room(&gcm->base, room, bytes) && process(gcm, out, written, in, bytes);

    *written = succeeded ? bytes : 0;
    return succeeded;
}
