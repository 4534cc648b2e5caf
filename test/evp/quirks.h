/*
 * Where the default provider is no guide: it is random, has a fault that fastaes must not copy, or
 * differs between releases. The contract test pins down what fastaes does there.
 */
#ifndef FASTAES_TEST_QUIRKS_H
#define FASTAES_TEST_QUIRKS_H

#include "history.h"

/* `context` is fastaes's, before the call. */
bool quirks_forbid(const struct history *history, const struct call *call, EVP_CIPHER_CTX *context);

/* Removes from the default provider's outcome what fastaes need not match. */
void quirks_excuse(const struct history *history, const struct call *call,
                   const struct outcome *ours, struct outcome *theirs);

enum repair quirks_record(struct history *history, const struct call *call,
                          const struct outcome *ours, bool is_encrypting);

#endif
