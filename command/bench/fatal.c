#include "fatal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, PAGE_BYTES = 4096 };

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments)
{
    (void)fputs("fastaes bench: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
}

void fatal(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void usage_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    (void)fputs("Try `fastaes bench --help`.\n", stderr);
    exit(EXIT_USAGE);
}

void *allocate(size_t count, size_t size)
{
    void *memory;

    if (posix_memalign(&memory, PAGE_BYTES, count * size + 1) != 0)
        fatal("out of memory");
    return memset(memory, 0, count * size);
}
