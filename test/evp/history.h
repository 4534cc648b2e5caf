/* What the calls so far may have done to a context of the default provider's. */
#ifndef FASTAES_TEST_HISTORY_H
#define FASTAES_TEST_HISTORY_H

#include "call.h"
#include "modes.h"

/* It starts as zeros, but for the mode and the direction. */
struct history {
    enum mode_id mode;
    bool encrypts, has_key, key_encrypts, has_iv, is_running, has_text;
    bool may_be_running, may_have_buffered, may_have_aad, may_have_tag;
    bool may_await_record, may_take_records, may_hold_mac;
};

/* What brings the two contexts back into step after a call. */
enum repair { REPAIR_NOTHING, REPAIR_SHARE_IV, REPAIR_NEW_IV, REPAIR_NEW_CONTEXTS };

static inline bool is_data_call(const struct call *call)
{
    return call->kind == CALL_UPDATE || call->kind == CALL_CIPHER || call->kind == CALL_FINAL;
}

static inline bool reaches_the_message(const struct call *call)
{
    return is_data_call(call) && (call->kind != CALL_UPDATE || call->bytes > 0);
}

static inline bool is_final(const struct call *call)
{
    return reaches_the_message(call) && call->in == NULL;
}

static inline const struct parameter *set_by(const struct call *call, const char *key)
{
    return call->kind != CALL_GET ? call_parameter(call, key) : NULL;
}

static inline bool gets(const struct call *call, const char *key)
{
    return call->kind == CALL_GET && call_parameter(call, key) != NULL;
}

#endif
