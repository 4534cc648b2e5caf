#include "keystream.h"

#include "piece.h"

/* Returns the output. */
ALWAYS_INLINE struct ends apply(const block *keystream, size_t place, struct ends input,
                                uint8_t *out, size_t count)
{
    struct ends mask = ends_load(keystream->bytes + place, count);
    struct ends output = {input.first ^ mask.first, input.last ^ mask.last};

    ends_store(out, count, output);
    return output;
}

ALWAYS_INLINE void add_to_sum(block *sum, size_t place, struct ends term, size_t count)
{
    if (count == 1) /* a byte needs no shifting into place */
        sum->bytes[place] ^= (uint8_t)term.first;
    else
        sum->whole ^= piece_placed(piece_from_ends(term, count), place);
}

SCRUBBED_LEAF void keystream_apply(const block *keystream, size_t place, const uint8_t *in,
                                   uint8_t *out, size_t count)
{
    (void)apply(keystream, place, ends_load(in, count), out, count);
}

SCRUBBED_LEAF void keystream_apply_summing_input(const block *keystream, size_t place,
                                                 const uint8_t *in, uint8_t *out, size_t count,
                                                 block *sum)
{
    struct ends input = ends_load(in, count);

    (void)apply(keystream, place, input, out, count);
    add_to_sum(sum, place, input, count);
}

SCRUBBED_LEAF void keystream_apply_summing_output(const block *keystream, size_t place,
                                                  const uint8_t *in, uint8_t *out, size_t count,
                                                  block *sum)
{
    add_to_sum(sum, place, apply(keystream, place, ends_load(in, count), out, count), count);
}

SCRUBBED_LEAF void keystream_move_summing_output(block *keystream, const uint8_t *in, uint8_t *out,
                                                 size_t count, block *sum)
{
    struct ends output = apply(keystream, 0, ends_load(in, count), out, count);

    sum->whole = keystream->whole ^ block_of(piece_from_ends(output, count));
    keystream->whole = (block_vector){0, 0};
}
