/* Removes the padding of ECB and CBC, with no branch or address that depends on the plaintext. */
#ifndef FASTAES_MODES_PADDING_H
#define FASTAES_MODES_PADDING_H

#include "tls_padding.h"

enum { PADDING_IS_WRONG = BLOCK_BYTES };

/*
 * PKCS #7. Returns how many bytes precede the padding, 0 to 15, or PADDING_IS_WRONG. That becomes
 * public. Writes those bytes if there is room for them.
 */
size_t padding_remove(const block *last, uint8_t *out, size_t room);

/*
 * `mac` comes in holding random bytes, which the record's MAC replaces only if the padding is
 * right. Wrong padding thus looks like a wrong MAC, and fails here only if there is no MAC.
 */
bool tls_split_record(const struct tls_plaintext *record, uint8_t mac[TLS_MAX_MAC_BYTES],
                      size_t *payload_bytes);

#endif
