/* Alone in its file, so that no compiler merges it with the comparison that feeds it. */
#include "verdict.h"

/* A bool would fill only the low byte of its register, and the rest might still be secret. */
__attribute__((noinline)) int publish_verdict(uint64_t difference)
{
    /* The store makes this a real branch, after which the result is a constant. */
    volatile int matches = false;

    if (difference == 0)
        matches = true;
    return matches;
}

size_t publish_length(uint64_t length)
{
    size_t known = 0;

    for (size_t bit = 1; bit <= BLOCK_BYTES; bit *= 2)
        known |= publish_verdict(length & bit) ? 0 : bit;
    return known;
}
