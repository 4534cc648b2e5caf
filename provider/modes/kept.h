/* Input that is less than a block, kept until more arrives. */
#ifndef FASTAES_MODES_KEPT_H
#define FASTAES_MODES_KEPT_H

#include "block.h"
#include "scrub.h"

/* For keep_bytes, which scrubs after it. */
void kept_append(block *kept, size_t place, const uint8_t *in, size_t bytes);

/* Appends `bytes`, which fit, to the `count` that the block holds. The rest of it is then zero. */
static inline void keep_bytes(block *kept, uint8_t *count, const uint8_t *in, size_t bytes)
{
    size_t place = *count;

    if (bytes == 0)
        return;
    *count = (uint8_t)(place + bytes);
    kept_append(kept, place, in, bytes);
    scrub_after_leaf();
}

/* Ones in the first `bytes` of a block, 0 to 16. */
static inline block_vector start_mask(size_t bytes)
{
    static const block_vector ones_then_zeros[2] = {{UINT64_MAX, UINT64_MAX}};

    return load_block((const uint8_t *)ones_then_zeros + BLOCK_BYTES - bytes);
}

#endif
