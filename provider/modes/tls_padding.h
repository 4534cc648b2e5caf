/* Checks the padding of a CBC record in TLS, in constant time. */
#ifndef FASTAES_MODES_TLS_PADDING_H
#define FASTAES_MODES_TLS_PADDING_H

#include "secret.h"

#include <stdbool.h>

enum { TLS_MAX_MAC_BYTES = 64, TLS_MAX_PADDING_BYTES = 256 };

/* All ones if a < b, and else zero. Both are below 2^63. */
static inline uint64_t mask_if_below(uint64_t a, uint64_t b)
{
    return secret_barrier(0 - ((secret_barrier(a) - b) >> 63));
}

/* A decrypted TLS record after any explicit IV: whole blocks, and longer than its MAC. */
struct tls_plaintext {
    const uint8_t *start;
    size_t bytes, mac_bytes;
    bool is_ssl3; /* which leaves the padding's contents open */
};

/* The length of the padding with its length byte, or 0 if it is wrong. That stays secret. */
uint64_t tls_padding_length(const struct tls_plaintext *record);

#endif
