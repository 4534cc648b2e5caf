#include "kept.h"

#include "piece.h"

SCRUBBED_LEAF void kept_append(block *kept, size_t place, const uint8_t *in, size_t bytes)
{
    if (bytes == 1 && place != 0) { /* a byte needs no shifting into place */
        kept->bytes[place] = in[0];
        return;
    }

    block_vector before = place != 0 ? kept->whole : (block_vector){0, 0};

    kept->whole = before | piece_placed(piece_load(in, bytes), place);
}
