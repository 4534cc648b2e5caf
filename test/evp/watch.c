#include "watch.h"

#include "tap.h"

#include <openssl/crypto.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_AREAS = 32 };

/* Each allocation of a cipher's has pages of its own. */
static struct area {
    char *start;
    size_t bytes;
} areas[MOST_AREAS];

static volatile sig_atomic_t was_written;

static struct area *area_at(const void *start)
{
    for (size_t i = 0; i < MOST_AREAS; i++)
        if (areas[i].start == start)
            return &areas[i];
    return NULL;
}

static void protect(int access)
{
    for (size_t i = 0; i < MOST_AREAS; i++)
        if (areas[i].start != NULL && mprotect(areas[i].start, areas[i].bytes, access) != 0)
            abort();
}

/* The write is then tried again. A fault elsewhere comes back, and ends the program. */
static void note_write(int number)
{
    if (was_written)
        (void)signal(number, SIG_DFL);
    was_written = true;
    protect(PROT_READ | PROT_WRITE);
}

/* fastaes allocates everything from one file, and OpenSSL's ciphers lie in one folder. */
static void *allocate(size_t bytes, const char *file, int line ossl_unused)
{
    if (file == NULL || (!strstr(file, "host/upcalls.c") && !strstr(file, "ations/ciphers/")))
        return malloc(bytes);

    struct area *area = area_at(NULL);
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (area == NULL || start == MAP_FAILED)
        tap_bail_out("no room to watch another context");
    *area = (struct area){start, bytes};
    return start;
}

static void release(void *memory, const char *file ossl_unused, int line ossl_unused)
{
    struct area *area = memory != NULL ? area_at(memory) : NULL;

    if (area == NULL) {
        free(memory);
        return;
    }
    munmap(area->start, area->bytes);
    area->start = NULL;
}

static void *reallocate(void *memory, size_t bytes, const char *file, int line)
{
    struct area *area = memory != NULL ? area_at(memory) : NULL;

    if (area == NULL)
        return memory != NULL ? realloc(memory, bytes) : allocate(bytes, file, line);

    void *moved = allocate(bytes, file, line);

    if (moved == NULL)
        return NULL;
    memcpy(moved, memory, bytes < area->bytes ? bytes : area->bytes);
    release(memory, file, line);
    return moved;
}

void watch_install(void)
{
    if (!CRYPTO_set_mem_functions(allocate, reallocate, release) ||
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = note_write}, NULL) != 0)
        tap_bail_out("cannot watch contexts");
}

void watch_start(void)
{
    was_written = false;
    protect(PROT_READ);
}

bool watch_stop(void)
{
    protect(PROT_READ | PROT_WRITE);
    return was_written;
}
