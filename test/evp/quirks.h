/*
 * Where the default provider is no guide: it is random, has a fault that fastaes must not copy, or
 * differs between releases. The contract test pins down what fastaes does there.
 */
#ifndef FASTAES_TEST_QUIRKS_H
#define FASTAES_TEST_QUIRKS_H

#include "call.h"

/* What the calls so far may have done to a context. It starts as zeros, but for the first field. */
struct history {
    bool is_gcm;
    bool has_iv;
    bool may_be_running;
    bool may_have_tag;
    bool tag_is_overwritten; /* OpenSSL keeps a tag and a TLS header in one buffer */
    bool may_await_record;
    uint64_t longest_mac;
};

/* `context` is fastaes's, before the call. */
bool quirks_forbid(const struct history *history, const struct call *call, EVP_CIPHER_CTX *context);

/* Removes from the default provider's outcome what fastaes need not match. */
void quirks_excuse(const struct call *call, const struct outcome *ours, struct outcome *theirs);

/* What brings the two contexts back into step after a call. */
enum repair { REPAIR_NOTHING, REPAIR_SHARE_IV, REPAIR_NEW_IV, REPAIR_NEW_CONTEXTS };

enum repair quirks_record(struct history *history, const struct call *call,
                          const struct outcome *ours, bool is_encrypting);

#endif
