/* Replaces glibc's allocator throughout the process, to count, fail and inspect allocations. */
#ifndef FASTAES_TEST_HEAP_H
#define FASTAES_TEST_HEAP_H

#include <stddef.h>

struct heap {
    size_t live_bytes;
    size_t fails_in; /* unless 0, counts requests down, and the one that reaches 0 fails */
    void (*before_free)(const void *memory, size_t bytes);
};

/* Volatile, since compilers know that malloc and free change no variable of ours. */
extern volatile struct heap heap;

#endif
