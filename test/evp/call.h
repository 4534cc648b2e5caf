/* One EVP call as data, so that it can be made on two contexts, and printed. */
#ifndef FASTAES_TEST_CALL_H
#define FASTAES_TEST_CALL_H

#include <openssl/evp.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    CALL_MAX_BYTES = 20000,
    CALL_MAX_LEAD = 40,
    CALL_MAX_PARAMETERS = 3,
    PARAMETER_MAX_BYTES = 144,
    OUTCOME_MAX_ERRORS = 4,
    OUTCOME_TEXT_BYTES = 64,
};

/* As the size of "tlsivfixed". */
#define WHOLE_IV SIZE_MAX

enum call_kind { CALL_INIT, CALL_UPDATE, CALL_CIPHER, CALL_FINAL, CALL_COPY, CALL_SET, CALL_GET };

enum placement { NO_OUTPUT, OUTPUT_APART, OUTPUT_IN_PLACE, OUTPUT_BEFORE_INPUT };

struct parameter {
    const char *key;
    unsigned int type;
    size_t size;
    const uint8_t *octets; /* NULL for a parameter without data, of any type */
    int64_t number;
};

struct call {
    enum call_kind kind;
    int direction; /* as EVP_CipherInit takes it */
    const uint8_t *key, *iv, *in;
    size_t bytes;
    enum placement placement;
    size_t parameter_count;
    struct parameter parameters[CALL_MAX_PARAMETERS];
};

struct outcome {
    bool succeeded;
    bool wrote_context; /* never, unless watch.h is installed */
    int length;
    struct {
        unsigned long code;
        char text[OUTCOME_TEXT_BYTES];
    } errors[OUTCOME_MAX_ERRORS]; /* those of providers and of EVP */
    size_t seen_bytes;            /* all that the caller sees in its buffers */
    uint8_t seen[CALL_MAX_BYTES + CALL_MAX_LEAD + EVP_MAX_BLOCK_LENGTH];
};

/* CALL_COPY replaces the context by its copy. */
void call_make(const struct call *call, EVP_CIPHER_CTX **context, struct outcome *outcome);

/* How far the output starts before the input. */
size_t call_lead(const struct call *call);

/* Returns NULL if the call has no such parameter. */
const struct parameter *call_parameter(const struct call *call, const char *key);

void call_print(const struct call *call);
void outcome_print(const char *label, const struct outcome *outcome);

#endif
