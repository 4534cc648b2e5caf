/*
 * RAND_bytes may itself run on our AES-CTR, and would re-enter the provider. Nothing is buffered,
 * so a forked child cannot repeat its parent.
 */
#include "random.h"

#include <errno.h>
#include <sys/random.h>

bool random_fill(const struct provider *provider, uint8_t *out, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t count = getrandom(out + done, bytes - done, 0);

        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return FAIL(provider, PROV_R_ERROR_RETRIEVING_ENTROPY, "getrandom failed with errno %d",
                        errno);
    }
    return true;
}
