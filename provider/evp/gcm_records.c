/*
 * A generated IV is a fixed part and then a counting one. A TLS 1.2 record (RFC 5288) is that
 * counting part, the payload and the tag.
 */
#include "gcm_records.h"

#include "host/random.h"

enum { MIN_FIXED_BYTES = 4, COUNTING_BYTES = 8 };
enum { OVERHEAD_BYTES = COUNTING_BYTES + GCM_TAG_BYTES, LENGTH_FIELD_AT = 11 };

/* As the size of the fixed part, this means that it is the whole IV. */
#define WHOLE_IV SIZE_MAX

/* As in OpenSSL, a header takes the place of the tag. */
static uint8_t *tls_header(struct gcm_cipher *gcm)
{
    return gcm->aead.tag.bytes;
}

/* Leaves the IV as it was if the system has no random bytes to give. */
static bool randomise_from(struct gcm_cipher *gcm, size_t offset)
{
    uint8_t drawn[LONGEST_IV_BYTES];
    size_t bytes = gcm->base.iv_bytes - offset;

    if (!random_fill(gcm->base.provider, drawn, bytes))
        return false;
    memcpy(cipher_iv(&gcm->base) + offset, drawn, bytes);
    gcm->message.iv_was_drawn = true;
    return true;
}

bool gcm_draw_iv(struct gcm_cipher *gcm)
{
    return gcm->base.direction == ENCRYPT && gcm->base.iv_bytes >= GCM_STANDARD_IV_BYTES &&
           randomise_from(gcm, 0);
}

bool gcm_set_fixed_iv(struct cipher *cipher, OSSL_PARAM *param)
{
    size_t bytes = param->data_size;

    if (!param_check_octets(cipher->provider, param))
        return false;
    if (bytes != WHOLE_IV && (bytes < MIN_FIXED_BYTES || bytes > cipher->iv_bytes ||
                              cipher->iv_bytes - bytes < COUNTING_BYTES))
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_FAILED_TO_GET_PARAMETER);
    if (bytes == WHOLE_IV)
        bytes = cipher->iv_bytes;
    else if (cipher->direction == ENCRYPT && !randomise_from(as_gcm(cipher), bytes))
        return false;
    memmove(cipher_iv(cipher), param->data, bytes);
    as_gcm(cipher)->message.generates_ivs = true;
    cipher->iv_state = IV_PENDING;
    return true;
}

static bool can_generate(const struct gcm_cipher *gcm, size_t ending_bytes)
{
    return gcm->message.generates_ivs && gcm->base.has_key && ending_bytes <= gcm->base.iv_bytes;
}

/* Starts a message, tells the last `bytes` of its IV, and counts on for the next. */
ALWAYS_INLINE bool start_with_next_iv(struct gcm_cipher *gcm, uint8_t *ending, size_t bytes)
{
    uint8_t *end = cipher_iv(&gcm->base) + gcm->base.iv_bytes;

    if (!can_generate(gcm, bytes) || gcm->base.iv_bytes < COUNTING_BYTES)
        return false;
    gcm_start_with_stored_iv(gcm);
    memmove(ending, end - bytes, bytes);
    store_be64(end - COUNTING_BYTES, load_be64(end - COUNTING_BYTES) + 1);
    return true;
}

/* Starts a message whose IV ends as the sender says. */
ALWAYS_INLINE bool start_with_ending(struct gcm_cipher *gcm, const uint8_t *ending, size_t bytes)
{
    if (!can_generate(gcm, bytes) || gcm->base.direction != DECRYPT)
        return false;
    memmove(cipher_iv(&gcm->base) + gcm->base.iv_bytes - bytes, ending, bytes);
    gcm_start_with_stored_iv(gcm);
    return true;
}

bool gcm_get_generated_iv(struct cipher *cipher, OSSL_PARAM *param)
{
    size_t asked = param->data_size;
    size_t bytes = asked == 0 || asked > cipher->iv_bytes ? cipher->iv_bytes : asked;

    keys_prefetch(&cipher->keys); /* the first call of an SSH packet */
    if (!param_has_octets(param) || !start_with_next_iv(as_gcm(cipher), param->data, bytes))
        return false;
    param->return_size = bytes;
    return true;
}

bool gcm_set_invocation_iv(struct cipher *cipher, OSSL_PARAM *param)
{
    return param_has_octets(param) &&
           start_with_ending(as_gcm(cipher), param->data, param->data_size);
}

bool gcm_set_tls_header(struct cipher *cipher, OSSL_PARAM *param)
{
    struct gcm_cipher *gcm = as_gcm(cipher);
    const uint8_t *header = param->data;

    keys_prefetch(&cipher->keys); /* the first call of a TLS 1.2 record */
    if (!param_check_octets(cipher->provider, param))
        return false;
    if (param->data_size != TLS_HEADER_BYTES)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_AAD);

    /* The caller counts the record as it stands; the tag covers the payload's length alone. */
    size_t length = (size_t)header[LENGTH_FIELD_AT] << 8 | header[LENGTH_FIELD_AT + 1];
    size_t overhead = cipher->direction == ENCRYPT ? COUNTING_BYTES : OVERHEAD_BYTES;

    /* As in OpenSSL, the next call is a record even if this length is refused. */
    gcm->message.awaits_tls_record = true;
    memcpy(tls_header(gcm), header, TLS_HEADER_BYTES);
    if (length < overhead)
        return FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_AAD);
    tls_header(gcm)[LENGTH_FIELD_AT] = (uint8_t)((length - overhead) >> 8);
    tls_header(gcm)[LENGTH_FIELD_AT + 1] = (uint8_t)(length - overhead);
    gcm->message.has_seen_tls_header = true;
    return true;
}

static bool crypt_payload(struct gcm_cipher *gcm, uint8_t *payload, size_t bytes)
{
    gcm->base.tag_bytes = GCM_TAG_BYTES;
    return gcm_add_aad(&gcm->message, &gcm->base.keys, tls_header(gcm), TLS_HEADER_BYTES) &&
           gcm_crypt(&gcm->message, &gcm->base.keys, payload, payload, bytes, gcm->base.direction);
}

static bool seal_record(struct gcm_cipher *gcm, uint8_t *record, size_t payload_bytes)
{
    uint8_t *payload = record + COUNTING_BYTES;
    block tag;

    if (gcm->message.tls_records_sealed == UINT64_MAX)
        return FAIL_AS_DEFAULT(gcm->base.provider, PROV_R_TOO_MANY_RECORDS);
    if (!start_with_next_iv(gcm, record, COUNTING_BYTES) ||
        !crypt_payload(gcm, payload, payload_bytes))
        return false;
    gcm->message.tls_records_sealed++;
    gcm_tag(&gcm->message, &gcm->base.keys, &tag);
    store_block(payload + payload_bytes, tag.whole);
    return true;
}

static bool open_record(struct gcm_cipher *gcm, uint8_t *record, size_t payload_bytes)
{
    uint8_t *payload = record + COUNTING_BYTES;
    block tag = {.whole = load_block(payload + payload_bytes)};

    if (!start_with_ending(gcm, record, COUNTING_BYTES) ||
        !crypt_payload(gcm, payload, payload_bytes))
        return false;
    if (gcm_tag_matches(&gcm->message, &gcm->base.keys, &tag, GCM_TAG_BYTES))
        return true;
    memset(payload, 0, payload_bytes);
    return false;
}

bool gcm_process_record(struct gcm_cipher *gcm, uint8_t *out, size_t *written, const uint8_t *in,
                        size_t bytes)
{
    bool is_sealing = gcm->base.direction == ENCRYPT;
    uint64_t payload_bytes = bytes - OVERHEAD_BYTES;
    bool succeeded = in != NULL && out == in && bytes >= OVERHEAD_BYTES &&
                     payload_bytes <= GCM_MAX_TEXT_BYTES &&
                     (is_sealing ? seal_record(gcm, out, (size_t)payload_bytes)
                                 : open_record(gcm, out, (size_t)payload_bytes));

    gcm->message.awaits_tls_record = false;
    gcm->base.iv_state = IV_SPENT;
    if (succeeded)
        *written = is_sealing ? bytes : (size_t)payload_bytes;
    return succeeded;
}
