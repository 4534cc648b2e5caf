/* Room for a mode's keys, outside any context. free() takes it back. */
#ifndef FASTAES_TEST_NEW_KEYS_H
#define FASTAES_TEST_NEW_KEYS_H

#include "modes/keys.h"
#include "tap.h"

#include <stdlib.h>

static inline struct keys *new_keys(const struct kernel *kernel, unsigned int extras)
{
    struct keys plan = keys_plan(kernel, extras, sizeof plan);
    struct keys *keys = aligned_alloc(KEY_ALIGNMENT, round_up(plan.end, KEY_ALIGNMENT));

    if (keys == NULL)
        tap_bail_out("out of memory");
    *keys = plan;
    keys_mark_unused(keys);
    return keys;
}

#endif
