/* Memory between two pages that cannot be touched, and a way to survive touching them. */
#ifndef FASTAES_TEST_FENCE_H
#define FASTAES_TEST_FENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fence {
    uint8_t *start, *end;
};

/* At least `bytes` of zeros, in whole pages. */
struct fence fence_new(size_t bytes);
void fence_make_read_only(const struct fence *fence);

/* Returns the address at which `action` faulted, or NULL if it ran to its end. */
const void *address_of_fault(void (*action)(void *), void *argument);

#endif
