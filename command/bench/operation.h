/* The sequences of EVP calls that programs make for one message. */
#ifndef FASTAES_BENCH_OPERATION_H
#define FASTAES_BENCH_OPERATION_H

#include "cipher.h"

#include <stdint.h>

enum operation_id {
    ENCRYPT,
    DECRYPT,
    FRESH,
    FRESH_DECRYPT,
    TLS12,
    TLS12_DECRYPT,
    SSH,
    SSH_DECRYPT,
    PADDED,
    PADDED_DECRYPT,
    STREAM,
    STREAM_DECRYPT,
    HASH,
    SET_KEY,
    SET_IV,
    OPERATIONS
};

/* A TLS 1.2 record is longer than its payload by a nonce and a tag. */
enum { TAG_BYTES = 16, RECORD_OVERHEAD = 8 + TAG_BYTES };

struct message {
    const struct cipher *cipher;
    uint8_t *in, *out; /* each with room for RECORD_OVERHEAD more bytes */
    int bytes;         /* of plaintext */
    int sealed_bytes;  /* the ciphertext's, which padding and key wrap make longer */
    uint8_t tag[TAG_BYTES];
};

struct operation {
    const char *name;

    /* Does the operation make sense for this cipher, and a message of this length? */
    bool (*suits)(const struct cipher *cipher, size_t bytes);

    /* Gives a new context its cipher and key. */
    bool (*set_up)(EVP_CIPHER_CTX *context, const EVP_CIPHER *evp, const struct cipher *cipher,
                   bool encrypting);

    bool (*run)(EVP_CIPHER_CTX *context, struct message *message);

    /* If the operation decrypts: the one that makes its input. */
    const struct operation *sealer;

    bool new_context; /* for each message */
    bool no_size;
    bool takes_any_length; /* even in ECB and CBC */
    bool whole_record;     /* it works in place in `out`, on the payload with its overhead */
};

extern const struct operation operations[OPERATIONS];

/* Ends the program if there is none. */
const struct operation *operation_named(const char *name);

#endif
