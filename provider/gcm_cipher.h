/* The EVP adapter for AES-GCM. */
#ifndef FASTAES_GCM_CIPHER_H
#define FASTAES_GCM_CIPHER_H

#include "cipher.h"

enum { GCM_MAX_IV_BYTES = 128, TLS_HEADER_BYTES = 13 };

enum iv_state {
    IV_NONE,
    IV_PENDING, /* stored; its message starts at first use, under the key of that moment */
    IV_RUNNING,
    IV_SPENT,
};

struct gcm_cipher {
    struct cipher base;
    enum iv_state iv_state;
    uint8_t iv_bytes;
    uint8_t tag_bytes; /* 0 until a tag has been set or computed */
    bool generates_ivs;
    bool iv_was_drawn;
    bool awaits_tls_record;
    bool has_seen_tls_header;
    uint8_t tls_header[TLS_HEADER_BYTES];
    uint64_t tls_records_sealed;
    struct gcm stream;
    block tag;
    uint8_t iv[GCM_MAX_IV_BYTES];
};

/* gcm_cipher.c: messages */
void *gcm_cipher_new(const struct provider *provider, size_t key_bytes);
OSSL_FUNC_cipher_encrypt_init_fn gcm_cipher_encrypt_init;
OSSL_FUNC_cipher_decrypt_init_fn gcm_cipher_decrypt_init;
OSSL_FUNC_cipher_update_fn gcm_cipher_update;
OSSL_FUNC_cipher_final_fn gcm_cipher_final;
OSSL_FUNC_cipher_cipher_fn gcm_cipher_cipher;

/* gcm_params.c */
OSSL_FUNC_cipher_get_ctx_params_fn gcm_cipher_get_params;
OSSL_FUNC_cipher_set_ctx_params_fn gcm_cipher_set_params;
OSSL_FUNC_cipher_gettable_ctx_params_fn gcm_cipher_gettable_params;
OSSL_FUNC_cipher_settable_ctx_params_fn gcm_cipher_settable_params;

/* gcm_iv.c: IVs that the provider makes. The last two start a message, and fail silently. */
bool gcm_iv_draw(struct gcm_cipher *gcm);
bool gcm_iv_set_fixed_part(struct gcm_cipher *gcm, const uint8_t *fixed, size_t bytes);
bool gcm_iv_generate(struct gcm_cipher *gcm, uint8_t *ending, size_t bytes);
bool gcm_iv_set_invocation_part(struct gcm_cipher *gcm, const uint8_t *ending, size_t bytes);

/* gcm_tls.c: TLS 1.2 records */
bool gcm_tls_set_header(struct gcm_cipher *gcm, const uint8_t *header, size_t bytes);
bool gcm_tls_process_record(struct gcm_cipher *gcm, uint8_t *out, size_t *written,
                            const uint8_t *in, size_t bytes);

static inline bool gcm_check_iv_length(const struct gcm_cipher *gcm, uint64_t bytes)
{
    return (bytes >= 1 && bytes <= GCM_MAX_IV_BYTES) ||
           FAIL(gcm->base.provider, PROV_R_INVALID_IV_LENGTH, "the IV must have 1 to 128 bytes");
}

static inline void gcm_start_with_stored_iv(struct gcm_cipher *gcm)
{
    gcm->iv_state = IV_RUNNING;
    gcm_start(&gcm->stream, &gcm->base.keys, gcm->iv, gcm->iv_bytes);
}

#endif
