/*
 * Applies part of a block of keystream, for updates that start or end inside a block. `place` is
 * where in the block they start. `count` is 1 to 15, and does not pass the block's end.
 */
#ifndef FASTAES_MODES_KEYSTREAM_H
#define FASTAES_MODES_KEYSTREAM_H

#include "block.h"
#include "scrub.h"

/* The caller follows each with scrub_after_leaf. */
void keystream_apply(const block *keystream, size_t place, const uint8_t *in, uint8_t *out,
                     size_t count);

/* These also XOR the input, or the output, onto the same bytes of `sum`, which may be `keystream`.
 */
typedef void keystream_summing_fn(const block *keystream, size_t place, const uint8_t *in,
                                  uint8_t *out, size_t count, block *sum);
keystream_summing_fn keystream_apply_summing_input, keystream_apply_summing_output;

/* From the block's start. `sum` becomes the keystream XOR the output, and `keystream` is wiped. */
void keystream_move_summing_output(block *keystream, const uint8_t *in, uint8_t *out, size_t count,
                                   block *sum);

#endif
