/* The check of an AEAD's tag. */
#ifndef FASTAES_MODES_TAG_H
#define FASTAES_MODES_TAG_H

#include "scrub.h"
#include "secret.h"

#include <stdbool.h>

int tag_prefixes_match(const block *computed, const block *expected, size_t bytes);

/* Compares the first `bytes` of two tags in constant time, and wipes the computed one. */
static inline bool tags_match(block *computed, const block *expected, size_t bytes)
{
    enum { COMPARISON_STACK_BYTES = 256 };
    bool matches = tag_prefixes_match(computed, expected, bytes);

    secret_wipe(computed, sizeof *computed);
    /* The comparison left traces of the true tag, which is public only if it matched in full. */
    if (!matches || bytes < BLOCK_BYTES)
        scrub(COMPARISON_STACK_BYTES);
    return matches;
}

#endif
