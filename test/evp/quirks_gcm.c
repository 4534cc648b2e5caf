#include "quirks_gcm.h"

#include "library.h"

enum { COUNTING_BYTES = 8 };

/* An init passes the length that libcrypto remembers, which need not be the provider's. */
static bool may_change_iv_length(const struct call *call)
{
    return set_by(call, "ivlen") != NULL || call->iv != NULL;
}

/* It would index outside its IV. */
static bool oversteps_the_iv(const struct history *history, const struct call *call,
                             EVP_CIPHER_CTX *context)
{
    const struct parameter *fixed = set_by(call, "tlsivfixed");
    const struct parameter *invocation = set_by(call, "tlsivinv");
    size_t iv_bytes = 0;
    OSSL_PARAM request[] = {OSSL_PARAM_size_t("ivlen", &iv_bytes), OSSL_PARAM_END};
    bool generates = gets(call, "tlsivgen") || (history->may_await_record && is_data_call(call));

    if (fixed == NULL && invocation == NULL && !generates)
        return false;
    return !EVP_CIPHER_CTX_get_params(context, request) ||
           (generates && iv_bytes < COUNTING_BYTES) || may_change_iv_length(call) ||
           (fixed != NULL && fixed->size != WHOLE_IV && fixed->size > iv_bytes) ||
           (invocation != NULL && invocation->size > iv_bytes);
}

static bool draws_an_iv(const struct history *history, const struct call *call, bool is_encrypting)
{
    bool reads_iv = gets(call, "iv") || gets(call, "updated-iv");

    return !history->has_iv && is_encrypting &&
           (reaches_the_message(call) || (reads_iv && openssl_release() >= 400));
}

bool forbid_in_gcm(const struct history *history, const struct call *call, EVP_CIPHER_CTX *context)
{
    bool is_encrypting = EVP_CIPHER_CTX_is_encrypting(context);

    /* It would go on with its hash key as the keystream, and accept a tag of zeros. */
    if (call->key != NULL && call->iv == NULL && history->may_be_running)
        return true;
    /* It takes two null pointers for a record in place. */
    if (history->may_await_record && call->in == NULL && call->placement == NO_OUTPUT &&
        call->bytes > 0)
        return true;
    return draws_an_iv(history, call, is_encrypting) || oversteps_the_iv(history, call, context);
}

static enum repair record_data_call(struct history *history, const struct call *call,
                                    bool succeeded, bool is_encrypting)
{
    if (history->may_await_record) {
        history->may_await_record = history->may_be_running = false;
        history->has_iv = history->may_have_tag = true;
        return REPAIR_NOTHING;
    }
    history->may_be_running = !(is_final(call) && succeeded);
    history->may_have_tag |= is_final(call) && succeeded;
    /* It goes on after a failed tag check. */
    return is_final(call) && !succeeded && !is_encrypting && history->may_have_tag ? REPAIR_NEW_IV
                                                                                   : REPAIR_NOTHING;
}

static enum repair record_parameters(struct history *history, const struct call *call,
                                     bool succeeded, bool is_encrypting)
{
    const struct parameter *tag = set_by(call, "tag");
    const struct parameter *header = set_by(call, "tlsaad");
    const struct parameter *fixed = set_by(call, "tlsivfixed");

    history->may_have_tag |= tag != NULL;
    history->may_be_running |= gets(call, "tlsivgen") || set_by(call, "tlsivinv") != NULL;
    /* If a list fails halfway, the history cannot tell what was taken. */
    if (!succeeded && (header != NULL || fixed != NULL) &&
        (call->parameter_count > 1 || call->kind == CALL_INIT))
        return REPAIR_NEW_CONTEXTS;
    /* A header counts even if the length in it is refused. */
    history->may_await_record |= header != NULL && header->type == OSSL_PARAM_OCTET_STRING &&
                                 header->size == EVP_AEAD_TLS1_AAD_LEN;
    if (!succeeded)
        return REPAIR_NOTHING;
    history->has_iv |= fixed != NULL;
    return fixed != NULL && fixed->size != WHOLE_IV && is_encrypting ? REPAIR_SHARE_IV
                                                                     : REPAIR_NOTHING;
}

enum repair record_in_gcm(struct history *history, const struct call *call, bool succeeded,
                          bool is_encrypting)
{
    if (reaches_the_message(call))
        return record_data_call(history, call, succeeded, is_encrypting);
    return record_parameters(history, call, succeeded, is_encrypting);
}
