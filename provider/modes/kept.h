/* Input that is less than a block, kept until more arrives. */
#ifndef FASTAES_MODES_KEPT_H
#define FASTAES_MODES_KEPT_H

#include "block.h"

/* Appends `bytes`, which fit, to the `count` that the block holds. The rest of it is then zero. */
void keep_bytes(block *kept, uint8_t *count, const uint8_t *in, size_t bytes);

#endif
