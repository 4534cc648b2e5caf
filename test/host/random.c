/* random_fill against a getrandom that is interrupted, gives too little, or fails. */
#include "host/random.h"

#include "host/system_call.h"
#include "tap.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

static const long *results;
static int raised;

/* Gives the next result, and that many letters: "ccc" for 3. */
long system_call(long a, long b, long c, long d ossl_unused, long e ossl_unused, long number)
{
    if (number != SYS_getrandom || c != 0 || *results > b)
        tap_bail_out("an unexpected system call");
    if (*results > 0) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        memset((void *)a, (int)('a' - 1 + *results), (size_t)*results);
    return *results++;
}

void provider_raise(const struct provider *provider ossl_unused, const char *file ossl_unused,
                    int line ossl_unused, const char *function ossl_unused, int reason,
                    const char *format ossl_unused, ...)
{
    raised = reason;
}

static bool fills(uint8_t out[6], const long *script)
{
    results = script;
    raised = 0;
    return random_fill(NULL, out, 6);
}

int main(void)
{
    uint8_t out[7] = {0};

    tap_ok(fills(out, (long[]){-EINTR, 1, 3, -EINTR, 2}) && raised == 0 &&
               memcmp(out, "acccbb", sizeof out) == 0,
           "getrandom is called until the buffer is full");
    tap_ok(!fills(out, (long[]){1, -EPERM}) && raised == PROV_R_ERROR_RETRIEVING_ENTROPY,
           "a failure is an error");
    tap_ok(!fills(out, (long[]){0}) && raised == PROV_R_ERROR_RETRIEVING_ENTROPY,
           "so is a sandbox's empty success");
    return tap_done();
}
