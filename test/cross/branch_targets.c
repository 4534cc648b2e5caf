/* On a CPU with BTI: the loaded module is guarded, so a call past a landing pad is fatal. */
#include "host.h"
#include "tap.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INSTRUCTION_BYTES = 4 };

/* Calls expand_key, `skipped` bytes in. Returns the signal that ended that, or 0. */
static int signal_from_call(const struct aes_part *aes, uintptr_t skipped)
{
    static const uint8_t material[16];
    int status = 0;
    pid_t child = fork();

    if (child == 0) {
        union {
            aes_expand_key_fn *call;
            uintptr_t address;
        } entry = {.call = aes->expand_key};

        entry.address += skipped;
        entry.call(aligned_alloc(KEY_ALIGNMENT, round_up_to_key_alignment(aes->key_size)), material,
                   sizeof material);
        _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        tap_bail_out("cannot run a child");
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

int main(void)
{
    struct host host = {0};

    host_start_any(&host);
    tap_ok(signal_from_call(host_kernel(&host)->aes, 0) == 0, "a call to a landing pad works");
    tap_ok(signal_from_call(host_kernel(&host)->aes, INSTRUCTION_BYTES) == SIGILL,
           "a call past it is fatal");
    host_stop(&host);
    return tap_done();
}
