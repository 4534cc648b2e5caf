/* TLS 1.2 records (RFC 5288): an explicit nonce, the payload and the tag, processed in place. */
#include "gcm_cipher.h"

#include <string.h>

enum { NONCE_BYTES = 8, OVERHEAD_BYTES = NONCE_BYTES + GCM_TAG_BYTES, LENGTH_FIELD_AT = 11 };

bool gcm_tls_set_header(struct gcm_cipher *gcm, const uint8_t *header, size_t bytes)
{
    if (bytes != TLS_HEADER_BYTES)
        return FAIL(gcm->base.provider, PROV_R_INVALID_AAD, "tlsaad must have 13 bytes");

    /* The caller counts the record as it stands; the tag covers the payload's length alone. */
    size_t length = (size_t)header[LENGTH_FIELD_AT] << 8 | header[LENGTH_FIELD_AT + 1];
    size_t overhead = gcm->base.direction == ENCRYPT ? NONCE_BYTES : OVERHEAD_BYTES;

    if (length < overhead)
        return FAIL(gcm->base.provider, PROV_R_INVALID_AAD, "the record length is too small");
    memcpy(gcm->tls_header, header, LENGTH_FIELD_AT);
    gcm->tls_header[LENGTH_FIELD_AT] = (uint8_t)((length - overhead) >> 8);
    gcm->tls_header[LENGTH_FIELD_AT + 1] = (uint8_t)(length - overhead);
    gcm->awaits_tls_record = true;
    gcm->has_seen_tls_header = true;
    return true;
}

static bool crypt_payload(struct gcm_cipher *gcm, uint8_t *payload, size_t bytes)
{
    return gcm_add_aad(&gcm->stream, &gcm->base.keys, gcm->tls_header, TLS_HEADER_BYTES) &&
           gcm_crypt(&gcm->stream, &gcm->base.keys, payload, payload, bytes, gcm->base.direction);
}

static bool seal_record(struct gcm_cipher *gcm, uint8_t *record, size_t payload_bytes)
{
    uint8_t *payload = record + NONCE_BYTES;
    block tag;

    if (gcm->tls_records_sealed == UINT64_MAX)
        return FAIL(gcm->base.provider, PROV_R_TOO_MANY_RECORDS, "the nonces would repeat");
    if (!gcm_iv_generate(gcm, record, NONCE_BYTES) || !crypt_payload(gcm, payload, payload_bytes))
        return false;
    gcm->tls_records_sealed++;
    gcm_tag(&gcm->stream, &gcm->base.keys, &tag);
    memcpy(payload + payload_bytes, tag.bytes, GCM_TAG_BYTES);
    return true;
}

static bool open_record(struct gcm_cipher *gcm, uint8_t *record, size_t payload_bytes)
{
    uint8_t *payload = record + NONCE_BYTES;
    block tag = {.whole = block_from_bytes(payload + payload_bytes, GCM_TAG_BYTES)};

    if (!gcm_iv_set_invocation_part(gcm, record, NONCE_BYTES) ||
        !crypt_payload(gcm, payload, payload_bytes))
        return false;
    if (gcm_tag_matches(&gcm->stream, &gcm->base.keys, &tag, GCM_TAG_BYTES))
        return true;
    memset(payload, 0, payload_bytes);
    return false;
}

bool gcm_tls_process_record(struct gcm_cipher *gcm, uint8_t *out, size_t *written,
                            const uint8_t *in, size_t bytes)
{
    bool is_sealing = gcm->base.direction == ENCRYPT;
    uint64_t payload_bytes = bytes - OVERHEAD_BYTES;
    bool succeeded = in != NULL && out == in && bytes >= OVERHEAD_BYTES &&
                     payload_bytes <= GCM_MAX_TEXT_BYTES &&
                     (is_sealing ? seal_record : open_record)(gcm, out, (size_t)payload_bytes);

    gcm->awaits_tls_record = false;
    gcm->iv_state = IV_SPENT;
    if (succeeded)
        *written = is_sealing ? bytes : (size_t)payload_bytes;
    return succeeded;
}
