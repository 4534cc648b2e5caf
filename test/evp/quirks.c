/* In the comments here and in quirks_gcm.c, "it" is OpenSSL's default provider. */
#include "quirks.h"

#include "library.h"
#include "quirks_gcm.h"

#include <openssl/err.h>
#include <openssl/proverr.h>
#include <string.h>

static bool has_parameter_without_data(const struct call *call)
{
    for (size_t i = 0; i < call->parameter_count; i++)
        if (call->parameters[i].octets == NULL)
            return true;
    return false;
}

/* It would follow the null pointer. */
static bool lacks_a_buffer(const struct call *call)
{
    return call->bytes > 0 && (call->in == NULL || call->placement == NO_OUTPUT);
}

/* It would run one direction's rounds on the other's keys, which nothing undoes. */
static bool turns_round(const struct history *history, const struct call *call)
{
    return call->kind == CALL_INIT && call->key == NULL && history->has_key &&
           call->direction == !history->key_encrypts;
}

/* With bytes in the buffer, the output would overtake the input. */
static bool overlaps_wrongly(const struct history *history, const struct call *call)
{
    return call->kind == CALL_UPDATE && history->may_have_buffered &&
           (call->placement == OUTPUT_IN_PLACE ||
            (call->placement == OUTPUT_BEFORE_INPUT && call_lead(call) < BLOCK_BYTES));
}

static bool is_in_mid_block(const struct call *call, EVP_CIPHER_CTX *context)
{
    return call->kind != CALL_INIT && EVP_CIPHER_CTX_get_num(context) > 0;
}

/* Older releases take any number, and then index by it. */
static bool sets_a_wild_num(const struct call *call)
{
    const struct parameter *num = set_by(call, "num");

    return num != NULL && (uint64_t)num->number >= BLOCK_BYTES && default_takes_any_num();
}

static bool forbid_in_stream(const struct history *history, const struct call *call,
                             EVP_CIPHER_CTX *context)
{
    const struct parameter *num = set_by(call, "num");

    if (lacks_a_buffer(call) || sets_a_wild_num(call))
        return true;
    /* Between two blocks, its CTR would go on with stale keystream. */
    return history->mode == MODE_CTR && num != NULL && num->number != 0 &&
           default_takes_any_num() && !is_in_mid_block(call, context);
}

static bool forbid_with_records(const struct history *history, const struct call *call)
{
    /* A copy would share the last record's MAC, and both would free it. */
    if (call->kind == CALL_COPY)
        return history->may_hold_mac;
    /* The length of an empty record underflows. */
    return history->may_take_records && call->kind == CALL_UPDATE && call->bytes == 0;
}

static bool forbid_in_blocks(const struct history *history, const struct call *call)
{
    /* It overruns a partial block: in CBC always, and in ECB on AArch64. */
    if (call->kind == CALL_CIPHER && call->bytes % BLOCK_BYTES != 0)
        return true;
    /* Without AES hardware, its CBC may decrypt wrongly into an output that starts less than two
     * blocks before the input. Buffered bytes bring the output closer. */
    if (history->mode == MODE_CBC && call_lead(call) != 0 &&
        call_lead(call) < (history->may_have_buffered ? 3U : 2U) * BLOCK_BYTES)
        return true;
#ifdef __s390x__
    /* Here its CBC overruns the buffers of an empty call too, in both directions. */
    if (history->mode == MODE_CBC && call->kind == CALL_CIPHER && call->bytes == 0)
        return true;
#endif
    return forbid_with_records(history, call) || lacks_a_buffer(call) ||
           (is_data_call(call) && call->placement == NO_OUTPUT) || turns_round(history, call) ||
           overlaps_wrongly(history, call) || sets_a_wild_num(call);
}

static bool forbid_in_xts(const struct history *history, const struct call *call)
{
#ifdef __aarch64__
    /* Here it steals ciphertext wrongly if the output overlaps the input's partial block. */
    if (call_lead(call) != 0 && call_lead(call) < call->bytes % BLOCK_BYTES)
        return true;
#endif
#ifndef __x86_64__
    /* Where it has no XTS in assembly, it then steals ciphertext in the wrong order. */
    if (turns_round(history, call))
        return true;
#endif
    /* It crashes in a copy that was made before the key came. */
    return call->kind == CALL_COPY && !history->has_key;
}

static bool forbid_in_ocb(const struct history *history, const struct call *call)
{
    /* In most releases its `cipher` neither starts nor ends a message. */
    if (call->kind == CALL_CIPHER &&
        (!history->is_running || call->in == NULL || call->placement == NO_OUTPUT))
        return true;
    /*
     * Older ones leave a partial block behind whole ones unencrypted. In place, all sum its
     * ciphertext for its plaintext, and make a tag that they refuse themselves.
     */
    if (call->kind == CALL_CIPHER && call->bytes % BLOCK_BYTES != 0 &&
        (call->bytes > BLOCK_BYTES || call->placement != OUTPUT_APART))
        return true;
    return (call->bytes > 0 && call->in == NULL) ||
           (call->kind == CALL_FINAL && call->placement == NO_OUTPUT) ||
           turns_round(history, call) || overlaps_wrongly(history, call);
}

static bool forbid_in_gcm_siv(const struct history *history, const struct call *call)
{
    /* Its AAD and its tag survive an init, and it takes missing keys and nonces for zeros. */
    if (call->kind == CALL_INIT)
        return history->may_have_aad || has_parameter_without_data(call);
    if (is_data_call(call) && (!history->has_key || !history->has_iv))
        return true;
    /* It leaves a tag of the wrong type unanswered, and reports success. */
    if (gets(call, "tag") && call_parameter(call, "tag")->type != OSSL_PARAM_OCTET_STRING)
        return true;
    /* Before 3.5 it ignores an empty cipher call, even the one that stands for final. */
    if (call->kind == CALL_CIPHER && call->bytes == 0 && OPENSSL_version_major() == 3 &&
        OPENSSL_version_minor() < 5)
        return true;
    /* Releases differ on empty updates and empty messages. */
    if (is_data_call(call) && call->in != NULL)
        return call->bytes == 0;
    return has_parameter_without_data(call) || (call->kind == CALL_UPDATE && call->bytes == 0) ||
           (!history->has_text && (is_data_call(call) || gets(call, "tag")));
}

static bool forbid_in_wrap(const struct history *history, const struct call *call)
{
    /* With no key it follows a null pointer. Early releases cannot copy a context. */
    return (call->bytes > 0 && call->placement != NO_OUTPUT && !history->has_key) ||
           (call->kind == CALL_COPY && is_early_3_0());
}

static bool forbid_in_early_3_0(const struct history *history, const struct call *call)
{
    return history->mode == MODE_GCM ? call->kind == CALL_COPY
                                     : is_data_call(call) && !history->has_key;
}

bool quirks_forbid(const struct history *history, const struct call *call, EVP_CIPHER_CTX *context)
{
    /* Releases answer size queries differently, and some follow the null pointer. */
    if (has_parameter_without_data(call) && set_by(call, "tag") == NULL)
        return true;
    if (has_parameter_without_data(call) && call->parameter_count > 1)
        return true;
    if (is_early_3_0() && forbid_in_early_3_0(history, call))
        return true;
    if (modes[history->mode].wraps)
        return forbid_in_wrap(history, call);
    switch (history->mode) {
    case MODE_GCM:
        return forbid_in_gcm(history, call, context);
    case MODE_ECB:
    case MODE_CBC:
        return forbid_in_blocks(history, call);
    case MODE_XTS:
        return forbid_in_xts(history, call);
    case MODE_OCB:
        return forbid_in_ocb(history, call);
    case MODE_GCM_SIV:
        return forbid_in_gcm_siv(history, call);
    default:
        return forbid_in_stream(history, call, context);
    }
}

static void excuse_refused_wrap(const struct history *history, const struct call *call,
                                const struct outcome *ours, struct outcome *theirs)
{
    /* Before 4.0 its EVP_Cipher reports success, even of a forgery, and EVP adds no error. */
    if (call->kind == CALL_CIPHER && openssl_release() < 400) {
        theirs->length = 0;
        theirs->errors[1] = ours->errors[1];
    }
    /* With padding, it wipes eight bytes more than the output has. */
    if (modes[history->mode].wraps_any_length && !history->encrypts &&
        ERR_GET_REASON(theirs->errors[0].code) == PROV_R_CIPHER_OPERATION_FAILED)
        memcpy(theirs->seen + call->bytes - 8, ours->seen + call->bytes - 8, 8);
}

void quirks_excuse(const struct history *history, const struct call *call,
                   const struct outcome *ours, struct outcome *theirs)
{
    if (modes[history->mode].wraps && is_data_call(call) && theirs->errors[0].code != 0)
        excuse_refused_wrap(history, call, ours, theirs);
    /* 3.2 to 3.5 leave a stray error after reading an IV. */
    if (call->kind == CALL_GET && theirs->succeeded)
        memset(theirs->errors, 0, sizeof theirs->errors);
    /* Early releases refuse OCB's tag silently. */
    if (is_early_3_0() && call_parameter(call, "tag") != NULL && theirs->errors[0].code == 0)
        memcpy(theirs->errors, ours->errors, sizeof theirs->errors);
    /* Which of two bad requests is reported is not specified. */
    if (call->kind == CALL_GET && call->parameter_count > 1 && !theirs->succeeded)
        memcpy(theirs->errors, ours->errors, sizeof theirs->errors);
}

static void record_init(struct history *history, const struct call *call, bool is_encrypting)
{
    history->may_have_buffered = history->has_text = false;
    history->encrypts = is_encrypting;
    if (call->key != NULL) {
        history->has_key = true;
        history->key_encrypts = is_encrypting;
    }
    if (call->iv != NULL) {
        history->has_iv = true;
        history->may_be_running = false;
    }
}

static void record_data(struct history *history, const struct call *call, bool succeeded,
                        bool is_encrypting)
{
    history->may_be_running = true;
    if (succeeded)
        history->is_running = call->kind != CALL_FINAL;
    history->may_hold_mac |= history->may_take_records && !is_encrypting;
    history->may_have_buffered |= call->bytes % BLOCK_BYTES != 0 || !is_encrypting;
    history->may_have_aad |= call->in != NULL && call->placement == NO_OUTPUT;
    if (call->in != NULL && call->placement != NO_OUTPUT)
        history->has_text = succeeded; /* a second text withdraws GCM-SIV's tag */
}

/* A refused init may have reached the provider or not, which matters if it turns anything round. */
static bool loses_track(const struct history *history, const struct call *call, bool is_encrypting)
{
    return history->mode == MODE_GCM_SIV || history->encrypts != is_encrypting ||
           (call->key != NULL && (!history->has_key || history->key_encrypts != is_encrypting));
}

enum repair quirks_record(struct history *history, const struct call *call,
                          const struct outcome *ours, bool is_encrypting)
{
    history->may_take_records |= set_by(call, "tls-version") != NULL;
    history->is_running &= call->iv == NULL && set_by(call, "ivlen") == NULL;
    if (call->kind == CALL_INIT && ours->succeeded)
        record_init(history, call, is_encrypting);
    else if (call->kind == CALL_INIT && loses_track(history, call, is_encrypting))
        return REPAIR_NEW_CONTEXTS;
    if (history->mode == MODE_GCM)
        return record_in_gcm(history, call, ours->succeeded, is_encrypting);
    if (is_data_call(call))
        record_data(history, call, ours->succeeded, is_encrypting);
    return REPAIR_NOTHING;
}
