/*
 * RAND_bytes may itself run on our AES-CTR, and would re-enter the provider. Nothing is buffered,
 * so a forked child cannot repeat its parent.
 */
#include "random.h"

#include "system_call.h"

#include <errno.h>
#include <sys/syscall.h>

bool random_fill(const struct provider *provider, uint8_t *out, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        long result = system_call((long)(out + done), (long)(bytes - done), 0, 0, 0, SYS_getrandom);

        if (result > 0)
            done += (size_t)result;
        else if (result != -EINTR)
            return FAIL(provider, PROV_R_ERROR_RETRIEVING_ENTROPY,
                        "getrandom failed with errno %ld", -result);
    }
    return true;
}
