/* For CPUs that have no generators: borrows the program's C library, unless that is static. */
#include "system_call.h"

#include <errno.h>
#include <unistd.h>

#pragma weak syscall
#pragma weak __errno_location

long system_call(long a, long b, long c, long d, long e, long number)
{
    if (syscall == NULL)
        return -ENOSYS;

    long result = syscall(number, a, b, c, d, e, 0L);

    return result == -1 ? -errno : result;
}
