/* Key wrap (RFC 3394), and key wrap with padding (RFC 5649). Each call is one whole message. */
#ifndef FASTAES_MODES_WRAP_H
#define FASTAES_MODES_WRAP_H

#include "keys.h"

/* The unit of key wrap is half a block. With padding, the text's length takes half of the IV. */
enum { SEMIBLOCK_BYTES = 8, WRAP_IV_BYTES = 8, PADDED_WRAP_IV_BYTES = 4 };

/* As in OpenSSL, an input is shorter than this. */
#define WRAP_LIMIT_BYTES ((size_t)1 << 31)

/* AES runs the way that the key is turned, which gives SP 800-38F's inverse forms too. */
struct wrap_message {
    struct keys *keys;
    const uint8_t *iv; /* NULL for the RFC's constant */
    bool is_padded;
    const uint8_t *in;
    uint8_t *out; /* it may overlap the input in any way */
    size_t in_bytes;
};

static inline size_t wrapped_bytes(size_t text_bytes)
{
    return SEMIBLOCK_BYTES + round_up(text_bytes, SEMIBLOCK_BYTES);
}

/* The input is two semiblocks or more or, with padding, any length above 0. Returns the output's.
 */
size_t wrap_seal(const struct wrap_message *message);

/*
 * The input is three semiblocks or more or, with padding, two. The output is one less, padding
 * included. Returns the length of the text, or zeros the output and returns 0 if the check fails.
 */
size_t wrap_open(const struct wrap_message *message);

#endif
