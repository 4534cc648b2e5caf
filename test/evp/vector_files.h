/* Test vectors in memory, from the standards' examples and from files in NIST's format. */
#ifndef FASTAES_TEST_VECTOR_FILES_H
#define FASTAES_TEST_VECTOR_FILES_H

#include "modes.h"
#include "vector.h"

#include <stdint.h>

enum { LONGEST_FIELD = 1024 };

struct field {
    size_t size;
    uint8_t *bytes; /* never NULL */
};

struct vector {
    struct field key, iv, plaintext, ciphertext, aad, tag;
    bool is_forged;
};

struct collection {
    const char *name;
    const struct mode *mode;
    size_t count;
    struct vector *vectors;
};

void collection_add_examples(struct collection *collection, const struct hex_vector *examples);

/* Leaves out the XTS vectors that end in mid-byte. Bails out if the file cannot be read. */
void collection_add_file(struct collection *collection, const char *path);

#endif
