#include "counts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct counts *counts;

/* A copy, since servers write their titles over the original. */
static char program[NAME_BYTES];
static uint64_t program_hash;

/* FNV-1a. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text != '\0'; text++)
        hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
    return hash;
}

static void copy_name(char field[NAME_BYTES], const char *name)
{
    memcpy(field, name, strnlen(name, NAME_BYTES - 1));
}

void counts_open(bool has_openssl)
{
    const char *path = getenv("FASTAES_PROFILE");
    int file = path != NULL ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *memory = MAP_FAILED;

    if (file < 0)
        return;
    if (lseek(file, 0, SEEK_END) == (off_t)sizeof *counts)
        memory = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (memory == MAP_FAILED)
        return;

    copy_name(program, program_invocation_short_name);
    program_hash = hash_text(0xcbf29ce484222325, program);
    counts = memory;
    counts_add(&counts->programs, 1);
    counts_add(&counts->openssl_programs, has_openssl);
}

static size_t stripe_of(const void *context)
{
    return (size_t)((uintptr_t)context * UINT64_C(0x9e3779b97f4a7c15) >> 40) % STRIPES;
}

struct tally *counts_find(const struct names *names, const void *context)
{
    if (counts == NULL)
        return NULL;

    uint64_t identity = hash_text(hash_text(program_hash, names->cipher), names->provider) | 1;

    for (struct slot *slot = counts->slots; slot < counts->slots + SLOTS; slot++) {
        uint64_t owner = atomic_load_explicit(&slot->identity, memory_order_relaxed);

        if (owner == 0 && atomic_compare_exchange_strong(&slot->identity, &owner, identity)) {
            copy_name(slot->program, program);
            copy_name(slot->provider, names->provider);
            copy_name(slot->openssl, names->openssl);
            copy_name(slot->cipher, names->cipher);
            owner = identity;
        }
        if (owner == identity)
            return &slot->stripes[stripe_of(context)];
    }
    counts_add(&counts->lost_calls, 1);
    return NULL;
}
