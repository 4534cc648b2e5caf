#include "scrub.h"
#include "secret.h"
#include "verdict.h"

enum { COMPARISON_STACK_BYTES = 256 };

/* The bits of a little-endian word that belong to its first `bytes` bytes. */
static uint64_t prefix_mask(size_t bytes)
{
    return bytes >= 8 ? UINT64_MAX : (UINT64_C(1) << (8 * bytes)) - 1;
}

SCRUBBED static bool prefixes_match(const block *tag, const block *expected, size_t bytes)
{
    uint64_t first = secret_barrier(load_le64(tag->bytes)) ^ load_le64(expected->bytes);
    uint64_t second = secret_barrier(load_le64(tag->bytes + 8)) ^ load_le64(expected->bytes + 8);

    return publish_verdict((first & prefix_mask(bytes)) |
                           (second & prefix_mask(bytes > 8 ? bytes - 8 : 0)));
}

bool tags_match(block *computed, const block *expected, size_t bytes)
{
    bool matches = prefixes_match(computed, expected, bytes);

    secret_wipe(computed, sizeof *computed);
    /* The comparison left traces of the true tag, which is public only if it matched in full. */
    if (!matches || bytes < BLOCK_BYTES)
        scrub(COMPARISON_STACK_BYTES);
    return matches;
}
