/* The module's own system calls. */
#include "host/system.h"

#include "tap.h"

#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

static bool child_shares(volatile int *memory)
{
    if (memory == NULL || *memory != 0)
        return false;

    pid_t child = fork();

    if (child == 0)
        _exit(*memory = 1);
    return child > 0 && waitpid(child, NULL, 0) == child && *memory == 1;
}

int main(int count, char **arguments)
{
    char text[4096] = "";
    int free_descriptor = dup(STDOUT_FILENO);

    (void)close(free_descriptor);
    tap_ok(count == 1 &&
               system_read_file("/proc/self/cmdline", text, sizeof text) ==
                   strlen(arguments[0]) + 1 &&
               strcmp(text, arguments[0]) == 0,
           "a file is read whole");
    tap_ok(system_read_file("/dev/zero", text, 3) == 3 && text[3] != 0, "or as far as it fits");
    tap_ok(system_read_file("/nonexistent", text, 3) == 0 && system_read_file("/", text, 3) == 0,
           "what cannot be opened or read is empty");
    tap_ok(dup(STDOUT_FILENO) == free_descriptor, "no file stays open");
    tap_ok(system_auxiliary_value(AT_PAGESZ, 0) == getauxval(AT_PAGESZ) &&
               system_auxiliary_value(AT_SECURE, 1) == 0 && system_auxiliary_value(9999, 7) == 7,
           "the auxiliary vector is the C library's");
    tap_ok(child_shares(system_map_shared(sizeof(int))), "a child shares mapped memory");
    tap_ok(system_map_shared(SIZE_MAX) == NULL, "a failed mapping is NULL");
    return tap_done();
}
