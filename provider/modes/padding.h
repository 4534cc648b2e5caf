/* Removes the padding of ECB and CBC, with no branch or address that depends on the plaintext. */
#ifndef FASTAES_MODES_PADDING_H
#define FASTAES_MODES_PADDING_H

#include "tls_padding.h"

/* PKCS #7. Returns the length of the padding, 1 to 16, or 0 if it is wrong. That becomes public. */
size_t padding_length(const block *last);

/*
 * `mac` comes in holding random bytes, which the record's MAC replaces only if the padding is
 * right. Wrong padding thus looks like a wrong MAC, and fails here only if there is no MAC.
 */
bool tls_split_record(const struct tls_plaintext *record, uint8_t mac[TLS_MAX_MAC_BYTES],
                      size_t *payload_bytes);

#endif
