/* The ciphers that fastaes offers. */
#ifndef FASTAES_ALGORITHMS_H
#define FASTAES_ALGORITHMS_H

#include <openssl/core.h>

#define FASTAES_PROPERTIES "provider=fastaes,fastaes.preferred=yes"

/* An entry of a dispatch table. */
#define DISPATCH(id, function)                                                                     \
    {                                                                                              \
        id, (void (*)(void))(function)                                                             \
    }

extern const OSSL_ALGORITHM cipher_algorithms[];

#endif
