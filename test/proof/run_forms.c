/*
 * Runs one instruction on each machine state in a file, and prints the states that result.
 * Proof::Observer writes the assembly that goes with it.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

extern struct {
    uint64_t form;
    uint64_t signal; /* the one that the instruction raised, or 0 */
    uint8_t rest[];
} machine_state;

extern const uint64_t machine_state_bytes;
extern const void *const forms[];
void run_form(const void *code);

static sigjmp_buf after_fault;

static void note_fault(int signal)
{
    machine_state.signal = (uint64_t)signal;
    siglongjmp(after_fault, 1);
}

/* The handler needs a stack of its own, since the stack pointer is one of the inputs. */
static int catch_faults(void)
{
    static uint8_t room[1 << 17];
    const stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
    const struct sigaction action = {.sa_handler = note_fault, .sa_flags = SA_ONSTACK | SA_NODEFER};

    return sigaltstack(&stack, NULL) || sigaction(SIGILL, &action, NULL) ||
           sigaction(SIGSEGV, &action, NULL) || sigaction(SIGBUS, &action, NULL) ||
           sigaction(SIGFPE, &action, NULL);
}

static void run_state(void)
{
    if (sigsetjmp(after_fault, 0) == 0)
        run_form(forms[machine_state.form]);
}

int main(int argc, char **argv)
{
    if (argc != 2 || catch_faults() || !freopen(argv[1], "rb", stdin))
        return 1;
    while (fread(&machine_state, machine_state_bytes, 1, stdin) == 1) {
        run_state();
        if (fwrite(&machine_state, machine_state_bytes, 1, stdout) != 1)
            return 1;
    }
    return fflush(stdout) != 0;
}
