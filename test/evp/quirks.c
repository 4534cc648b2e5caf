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

/* Its key serves only the direction in which it was given. */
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

static bool forbid_in_stream(const struct history *history, const struct call *call)
{
    const struct parameter *num = set_by(call, "num");

    /* It decrypts a record that is shorter than its MAC, and only then fails. */
    if (call->kind == CALL_UPDATE && call->bytes > 0 && call->bytes < history->longest_mac)
        return true;
    /* In CFB, fastaes takes what only its older releases take. */
    return lacks_a_buffer(call) || (num != NULL && num->number != 0 &&
                                    (history->mode == MODE_CFB || default_takes_any_num()));
}

static bool forbid_in_blocks(const struct history *history, const struct call *call)
{
    const struct parameter *num = set_by(call, "num");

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
    /* It overwrites records that it refuses. The contract test compares the others. */
    return set_by(call, "tls-version") != NULL || lacks_a_buffer(call) ||
           (is_data_call(call) && call->placement == NO_OUTPUT) || turns_round(history, call) ||
           overlaps_wrongly(history, call) ||
           (num != NULL && (uint64_t)num->number >= BLOCK_BYTES && default_takes_any_num());
}

static bool forbid_in_xts(const struct history *history, const struct call *call)
{
#ifdef __aarch64__
    /* Here it steals ciphertext wrongly if the output overlaps the input's partial block. */
    if (call_lead(call) != 0 && call_lead(call) < call->bytes % BLOCK_BYTES)
        return true;
#endif
    /* It crashes in a copy that was made before the key came. */
    return turns_round(history, call) || (call->kind == CALL_COPY && !history->has_key);
}

static bool forbid_in_ocb(const struct history *history, const struct call *call)
{
    const struct parameter *tag = set_by(call, "tag");
    bool restarts = call->iv != NULL;

    /* A new key or tag length makes the rest of a message meaningless. */
    if (history->may_be_running && !restarts &&
        (call->key != NULL || (tag != NULL && tag->octets == NULL)))
        return true;
    /* Its `cipher` is wrong in most releases. */
    return call->kind == CALL_CIPHER || (call->bytes > 0 && call->in == NULL) ||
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

bool quirks_forbid(const struct history *history, const struct call *call, EVP_CIPHER_CTX *context)
{
    /* Releases answer size queries differently, and some follow the null pointer. */
    if (has_parameter_without_data(call) && set_by(call, "tag") == NULL)
        return true;
    if (has_parameter_without_data(call) && call->parameter_count > 1)
        return true;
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
        return forbid_in_stream(history, call);
    }
}

void quirks_excuse(const struct call *call, const struct outcome *ours, struct outcome *theirs)
{
    /* 3.2 to 3.5 leave a stray error after reading an IV. */
    if (call->kind == CALL_GET && theirs->succeeded)
        memset(theirs->errors, 0, sizeof theirs->errors);
    /* Which of two bad requests is reported is not specified. */
    if (call->kind == CALL_GET && call->parameter_count > 1 && !theirs->succeeded)
        memcpy(theirs->errors, ours->errors, sizeof theirs->errors);
    /* Only 4.0 says why a final without a tag fails. */
    if (ERR_GET_REASON(theirs->errors[0]) == PROV_R_TAG_NOT_SET) {
        memmove(theirs->errors, theirs->errors + 1, sizeof theirs->errors - sizeof *theirs->errors);
        theirs->errors[OUTCOME_MAX_ERRORS - 1] = 0;
    }
}

static void record_init(struct history *history, const struct call *call, bool is_encrypting)
{
    history->may_have_buffered = history->has_text = false;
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
    history->may_have_buffered |= call->bytes % BLOCK_BYTES != 0 || !is_encrypting;
    history->may_have_aad |= call->in != NULL && call->placement == NO_OUTPUT;
    if (call->in != NULL && call->placement != NO_OUTPUT)
        history->has_text = succeeded; /* a second text withdraws GCM-SIV's tag */
}

enum repair quirks_record(struct history *history, const struct call *call,
                          const struct outcome *ours, bool is_encrypting)
{
    const struct parameter *mac = set_by(call, "tls-mac-size");

    if (mac != NULL && (uint64_t)mac->number > history->longest_mac)
        history->longest_mac = (uint64_t)mac->number;
    if (call->kind == CALL_INIT && !ours->succeeded)
        return REPAIR_NEW_CONTEXTS;
    if (call->kind == CALL_INIT)
        record_init(history, call, is_encrypting);
    if (history->mode == MODE_GCM)
        return record_in_gcm(history, call, ours->succeeded, is_encrypting);
    if (is_data_call(call))
        record_data(history, call, ours->succeeded, is_encrypting);
    /* After a failed tag check, it takes more text even behind a partial block. */
    return history->mode == MODE_OCB && call->kind == CALL_FINAL && !ours->succeeded
               ? REPAIR_NEW_IV
               : REPAIR_NOTHING;
}
