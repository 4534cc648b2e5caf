/* The examples that the standards print. */
#ifndef FASTAES_TEST_VECTOR_H
#define FASTAES_TEST_VECTOR_H

#include <stddef.h>

struct hex_vector {
    const char *key, *iv, *plaintext, *ciphertext, *aad, *tag;
};

/* Each ends with a null key. */
extern const struct hex_vector fips_197[], sp_800_38a[], gcm_specification[], rfc_8452[];

#endif
