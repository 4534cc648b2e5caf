/* Alone in its file, so that no compiler merges it with the comparison that feeds it. */
#include "verdict.h"

#include "secret.h"

/* A bool would fill only the low byte of its register, and the rest might still be secret. */
__attribute__((noinline)) int publish_verdict(uint64_t difference)
{
    /* The store makes this a real branch, after which the result is a constant. */
    volatile int matches = false;

    if (difference == 0)
        matches = true;
    return matches;
}

__attribute__((noinline)) size_t publish_length(uint64_t length)
{
    size_t known = (size_t)secret_barrier(0); /* or a compiler may take its zero from `length` */

#pragma GCC unroll 5
    for (size_t bit = 1; bit <= BLOCK_BYTES; bit *= 2)
        if (length & bit) {
            known |= bit;
            __asm__ volatile("" : "+r"(known)); /* keeps the branch real */
        }
    return known;
}
