/* TAP output for tests in C. */
#ifndef FASTAES_TEST_TAP_H
#define FASTAES_TEST_TAP_H

#include <stdbool.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Returns `passed`. */
PRINTF_LIKE(2) bool tap_ok(bool passed, const char *name, ...);
PRINTF_LIKE(1) void tap_skip(const char *reason, ...);
PRINTF_LIKE(1) void tap_note(const char *text, ...);
PRINTF_LIKE(1) _Noreturn void tap_bail_out(const char *reason, ...);

/* Prints the plan, and returns the exit status. */
int tap_done(void);

#endif
