/* A cipher that a provider offers, and how to drive it. All of it comes from the provider. */
#ifndef FASTAES_BENCH_CIPHER_H
#define FASTAES_BENCH_CIPHER_H

#include "libcrypto.h"

#include <stdbool.h>

enum { NAME_BYTES = 32 };

struct cipher {
    EVP_CIPHER *evp;
    char name[NAME_BYTES]; /* in lower case, such as "aes-128-gcm" */
    char mode[NAME_BYTES]; /* as in the setting `modes`; the whole name, if the cipher is not AES */
    int key_bits;          /* as in the name; 0 if the cipher is not AES */
    bool is_variant;       /* of its mode, as aes-128-wrap-pad is */
    unsigned long evp_mode;
    bool has_iv;
    bool has_tag;
    bool takes_aad;
    bool takes_pieces; /* a message in several updates */
    bool can_pad;
    size_t unit_bytes; /* with padding off, it takes only multiples of this */
    size_t least_bytes, most_bytes;
};

/* `names` is a provider's list with colons. The caller frees `evp`. */
struct cipher cipher_fetch(OSSL_LIB_CTX *library, const char *names);

#endif
