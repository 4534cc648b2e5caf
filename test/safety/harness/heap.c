#include "heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *ptr);

volatile struct heap heap;

static bool must_fail(void)
{
    if (heap.fails_in == 0 || --heap.fails_in != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *memory)
{
    heap.live_bytes += malloc_usable_size(memory);
    return memory;
}

void *malloc(size_t size)
{
    return must_fail() ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t nmemb, size_t size)
{
    return must_fail() ? NULL : counted(__libc_calloc(nmemb, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return must_fail() ? NULL : counted(__libc_memalign(alignment, size));
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    *memptr = aligned_alloc(alignment, size);
    return *memptr != NULL ? 0 : ENOMEM;
}

void *realloc(void *ptr, size_t size)
{
    size_t old_bytes = malloc_usable_size(ptr);
    void *moved = must_fail() ? NULL : counted(__libc_realloc(ptr, size));

    if (moved != NULL || size == 0)
        heap.live_bytes -= old_bytes;
    return moved;
}

void free(void *ptr)
{
    size_t bytes = malloc_usable_size(ptr);

    if (heap.before_free != NULL)
        heap.before_free(ptr, bytes);
    heap.live_bytes -= bytes;
    __libc_free(ptr);
}
