#include "kept.h"

#include "scrub.h"

SCRUBBED static void load_padded(block *kept, const uint8_t *in, size_t bytes)
{
    kept->whole = block_from_bytes(in, bytes);
}

void keep_bytes(block *kept, uint8_t *count, const uint8_t *in, size_t bytes)
{
    if (bytes == 0)
        return;
    if (*count == 0) {
        load_padded(kept, in, bytes);
        scrub(0);
    } else {
        scrubbed_copy(kept->bytes + *count, in, bytes);
    }
    *count = (uint8_t)(*count + bytes);
}
