#include "tag.h"

#include "verdict.h"

/* The bits of a little-endian word that belong to its first `bytes` bytes. */
static uint64_t prefix_mask(size_t bytes)
{
    return bytes >= 8 ? UINT64_MAX : (UINT64_C(1) << (8 * bytes)) - 1;
}

SCRUBBED int tag_prefixes_match(const block *computed, const block *expected, size_t bytes)
{
    uint64_t first = secret_barrier(load_le64(computed->bytes)) ^ load_le64(expected->bytes);
    uint64_t second =
        secret_barrier(load_le64(computed->bytes + 8)) ^ load_le64(expected->bytes + 8);

    return publish_verdict((first & prefix_mask(bytes)) |
                           (second & prefix_mask(bytes > 8 ? bytes - 8 : 0)));
}
