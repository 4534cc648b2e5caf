#include "keystream.h"

#include "piece.h"

#include <stdbool.h>

ALWAYS_INLINE void apply(const block *keystream, size_t place, const uint8_t *in, uint8_t *out,
                         size_t count, block *sum, bool sums_output)
{
    struct piece input = piece_load(in, count);
    struct piece output = piece_xor(input, piece_load(keystream->bytes + place, count));

    piece_store(out, count, output);
    if (sum != NULL && count == 1) /* a byte needs no shifting into place */
        sum->bytes[place] ^= (uint8_t)(sums_output ? output : input).low;
    else if (sum != NULL)
        sum->whole ^= piece_placed(sums_output ? output : input, place);
}

SCRUBBED_LEAF void keystream_apply(const block *keystream, size_t place, const uint8_t *in,
                                   uint8_t *out, size_t count)
{
    apply(keystream, place, in, out, count, NULL, false);
}

SCRUBBED_LEAF void keystream_apply_summing_input(const block *keystream, size_t place,
                                                 const uint8_t *in, uint8_t *out, size_t count,
                                                 block *sum)
{
    apply(keystream, place, in, out, count, sum, false);
}

SCRUBBED_LEAF void keystream_apply_summing_output(const block *keystream, size_t place,
                                                  const uint8_t *in, uint8_t *out, size_t count,
                                                  block *sum)
{
    apply(keystream, place, in, out, count, sum, true);
}
