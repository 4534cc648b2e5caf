/* The ciphers that fastaes offers. */
#ifndef FASTAES_ALGORITHMS_H
#define FASTAES_ALGORITHMS_H

#include <openssl/core.h>

/* A config that already prefers a provider by name can outrank it with the last two. */
#define FASTAES_PROPERTIES "provider=fastaes,fastaes.preferred=yes,fastaes.tiebreak=yes"

/* An entry of a dispatch table. */
#define DISPATCH(id, function)                                                                     \
    {                                                                                              \
        id, (void (*)(void))(function)                                                             \
    }

extern const OSSL_ALGORITHM cipher_algorithms[];

#endif
