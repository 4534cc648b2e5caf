#include "twins.h"

#include "tap.h"
#include "workload.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OBSERVATIONS = 1 << 24 };

struct observation {
    const char *what;
    uint64_t where, value;
};

/* Written by the first twin and read by the others. */
static struct {
    const char *difference;
    struct observation observations[MAX_OBSERVATIONS];
} * record;
static size_t position;
/* In a register, this would be a difference between the twins. */
static volatile unsigned variant;

static void describe(const char *whose, const struct observation *seen)
{
    tap_note("  %s: %s %#" PRIx64 " = %#" PRIx64, whose, seen->what, seen->where, seen->value);
}

void twins_observe(const char *what, uint64_t where, uint64_t value)
{
    struct observation seen = {what, where, value};

    if (position == MAX_OBSERVATIONS)
        tap_bail_out("too many observations");

    struct observation *first = &record->observations[position++];

    if (variant == 0) {
        *first = seen;
    } else if (first->what != what || first->where != where || first->value != value) {
        tap_note("a difference at %s, in %s with %zu bytes", workload.call, workload.mode->name,
                 workload.text_bytes);
        describe("one secret", first);
        describe("another   ", &seen);
        record->difference = first->what;
        _exit(EXIT_SUCCESS);
    }
}

__attribute__((noinline)) static void run_twin(void (*run)(void))
{
    int status;
    pid_t twin = fork();

    if (twin == 0) {
        workload_choose_secrets(variant);
        run();
        if (position == 0)
            tap_bail_out("nothing was observed");
        twins_observe("the end", 0, 0);
        _exit(EXIT_SUCCESS);
    }
    if (twin < 0 || waitpid(twin, &status, 0) != twin)
        tap_bail_out("cannot run a child process");
    if (status != 0)
        tap_bail_out("a child process ended with status %#x", (unsigned)status);
}

const char *twins_difference(void (*run)(void))
{
    size_t bytes = sizeof *record;

    record = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE,
                  -1, 0);
    if (record == MAP_FAILED)
        tap_bail_out("cannot map %zu bytes", bytes);
    for (variant = 0; variant < WORKLOAD_VARIANTS && record->difference == NULL; variant++)
        run_twin(run);

    const char *difference = record->difference;

    munmap(record, bytes);
    return difference;
}
