/* Stops once at each instruction of the module's generated routines, and otherwise costs nothing.
 */
#ifndef FASTAES_TEST_BREAKPOINTS_H
#define FASTAES_TEST_BREAKPOINTS_H

#include "trap.h"

#include <stdbool.h>

/* Runs before the instruction at `offset` does. */
typedef void visit_fn(const char *routine, size_t offset);

/* Takes over SIGTRAP. `visit` may be NULL. */
void breakpoints_set_in_module(visit_fn *visit);
/* Adds a routine of the test's own. */
void breakpoints_set_in(const char *name, uint8_t *start, const uint8_t *end);

/* Instructions, padding aside, of the routines that have been entered. */
struct coverage {
    size_t visited, total;
};

struct coverage breakpoints_coverage(void);
void breakpoints_remove(void);

/* Allows for the odd branch that a generator emits and no input can take. */
static inline bool is_thorough(struct coverage coverage)
{
    return coverage.visited >= coverage.total - coverage.total / 50;
}

void breakpoints_note_gaps(void);

#endif
