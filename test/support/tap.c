#include "tap.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static int tests_run, tests_failed;

#define FINISH_LINE(format)                                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vprintf(format, arguments);                                                                \
        va_end(arguments);                                                                         \
        putchar('\n');                                                                             \
        (void)fflush(stdout);                                                                      \
    } while (0)

bool tap_ok(bool passed, const char *name, ...)
{
    tests_failed += !passed;
    printf("%s %d - ", passed ? "ok" : "not ok", ++tests_run);
    FINISH_LINE(name);
    return passed;
}

void tap_skip(const char *reason, ...)
{
    printf("ok %d # SKIP ", ++tests_run);
    FINISH_LINE(reason);
}

void tap_note(const char *text, ...)
{
    printf("# ");
    FINISH_LINE(text);
}

void tap_bail_out(const char *reason, ...)
{
    printf("Bail out! ");
    FINISH_LINE(reason);
    exit(EXIT_FAILURE);
}

int tap_done(void)
{
    printf("1..%d\n", tests_run);
    return tests_failed == 0 && tests_run > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
