/* How an emulated program tells tracer.c what to trace: by system calls that do not exist. */
#ifndef FASTAES_TEST_MARKER_H
#define FASTAES_TEST_MARKER_H

#include <unistd.h>

enum { MARKER_START = 4000, MARKER_STOP };

static inline void start_tracing(void)
{
    (void)syscall(MARKER_START);
}

static inline void stop_tracing(void)
{
    (void)syscall(MARKER_STOP);
}

#endif
