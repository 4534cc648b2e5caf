/* GCM's part of quirks.h. */
#ifndef FASTAES_TEST_QUIRKS_GCM_H
#define FASTAES_TEST_QUIRKS_GCM_H

#include "history.h"

bool forbid_in_gcm(const struct history *history, const struct call *call, EVP_CIPHER_CTX *context);
enum repair record_in_gcm(struct history *history, const struct call *call, bool succeeded,
                          bool is_encrypting);

#endif
