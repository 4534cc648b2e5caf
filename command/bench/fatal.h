/* The benchmark has nothing to recover from: any failure ends it. */
#ifndef FASTAES_BENCH_FATAL_H
#define FASTAES_BENCH_FATAL_H

#include <stddef.h>

__attribute__((format(printf, 1, 2))) _Noreturn void fatal(const char *format, ...);

/* As fatal, with the exit status for a wrong command line. */
__attribute__((format(printf, 1, 2))) _Noreturn void usage_error(const char *format, ...);

/* Zeroed, and aligned to a page. */
void *allocate(size_t count, size_t size);

#endif
