/* One whole message in any mode, as its standard spells it out. The vectors check this too. */
#ifndef FASTAES_TEST_MODEL_H
#define FASTAES_TEST_MODEL_H

#include "modes.h"
#include "reference.h"

struct model_message {
    const uint8_t *key;
    size_t aes_key_bytes, tag_bytes;
    struct reference_message parts;
};

/* Writes mode_sealed_bytes, with no block padding. Returns the tag, if the mode has one. */
block model_seal(const struct mode *mode, const struct model_message *message, uint8_t *ciphertext);

/* Times x, with the block as a big-endian number. */
block model_doubled(block value);

#endif
