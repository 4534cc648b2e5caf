/* GCM in TLS 1.2 and SSH, where the provider makes the IVs. */
#ifndef FASTAES_EVP_GCM_RECORDS_H
#define FASTAES_EVP_GCM_RECORDS_H

#include "aead.h"
#include "modes/gcm.h"

enum { TLS_HEADER_BYTES = 13 };

struct gcm_cipher {
    union {
        struct aead_cipher aead;
        struct cipher base; /* its tag_bytes is 0 until a tag has been set or computed */
    };
    struct gcm message;
};

_Static_assert(sizeof(struct gcm_cipher) <= 160, "a server holds thousands");

static inline struct gcm_cipher *as_gcm(struct cipher *cipher)
{
    return (struct gcm_cipher *)cipher;
}

static inline void gcm_start_with_stored_iv(struct gcm_cipher *gcm)
{
    gcm->base.iv_state = IV_RUNNING;
    gcm_start(&gcm->message, &gcm->base.keys, cipher_iv(&gcm->base), gcm->base.iv_bytes);
}

/* Makes the whole IV random, for an encryption that was given none. */
bool gcm_draw_iv(struct gcm_cipher *gcm);

param_handler gcm_set_fixed_iv, gcm_get_generated_iv, gcm_set_invocation_iv, gcm_set_tls_header;

/* Seals or opens, in place, the record whose header was set. Fails silently. */
bool gcm_process_record(struct gcm_cipher *gcm, uint8_t *out, size_t *written, const uint8_t *in,
                        size_t bytes);

#endif
