#include "system.h"

#include "system_call.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { LARGEST_ERRNO = 4095, MOST_AUXILIARY_ENTRIES = 64 };

static bool is_error(long result)
{
    return result < 0 && result >= -LARGEST_ERRNO;
}

size_t system_read_file(const char *path, void *buffer, size_t capacity)
{
    long file = system_call(AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0, 0, SYS_openat);
    size_t done = 0;
    long count;

    if (is_error(file))
        return 0;
    while ((count = system_call(file, (long)((char *)buffer + done), (long)(capacity - done), 0, 0,
                                SYS_read)) > 0)
        done += (size_t)count;
    (void)system_call(file, 0, 0, 0, 0, SYS_close);
    return is_error(count) ? 0 : done;
}

unsigned long system_auxiliary_value(unsigned long type, unsigned long otherwise)
{
    struct {
        unsigned long type, value;
    } entries[MOST_AUXILIARY_ENTRIES] = {0};
    size_t count = system_read_file("/proc/self/auxv", entries, sizeof entries) / sizeof *entries;

    for (size_t i = 0; i < count; i++)
        if (entries[i].type == type)
            return entries[i].value;
    return otherwise;
}

void *system_map_shared(size_t bytes)
{
    const long list[] = {0, (long)bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0};
#if defined __s390__ /* which takes the arguments from memory */
    long result = system_call((long)list, 0, 0, 0, 0, SYS_mmap);
#elif defined SYS_mmap2 /* 32-bit CPUs */
    long result = system_call(list[0], list[1], list[2], list[3], list[4], SYS_mmap2);
#else
    long result = system_call(list[0], list[1], list[2], list[3], list[4], SYS_mmap);
#endif

    return is_error(result) ? NULL : (void *)result; /* NOLINT(performance-no-int-to-ptr) */
}

void system_unmap(void *memory, size_t bytes)
{
    (void)system_call((long)memory, (long)bytes, 0, 0, 0, SYS_munmap);
}
