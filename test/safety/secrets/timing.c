/*
 * Welch's t-test on the time of each call of the workload, with one fixed secret against random
 * ones. tools/timing runs it. It depends on a quiet machine, so it is no part of the test suite.
 */
#include "plant.h"
#include "seeded.h"
#include "tap.h"
#include "workload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Every kind of job at 21, 135, 2731 and 6700 bytes. */
#define JOBS (2 * workload_jobs(WORKLOAD_BRIEF))

enum { MAX_CALLS = 32, BATCH = 500 };

/* Among the thousand statistics of a kernel, chance alone gives 3 or 4. */
#define LEAKING_T 10.0

enum group { FIXED, RANDOM, GROUPS };

/* Interrupts give the times a long tail, so each batch is cut off at these percentiles. */
static const size_t percentiles[] = {50, 90, 99};
enum { CUTS = sizeof percentiles / sizeof *percentiles };

struct moments {
    double count, mean, squares;
};

struct verdict {
    double t;
    const char *call, *mode;
    size_t text_bytes, rounds;
};

static double seconds_per_kernel;
static uint64_t started, times[MAX_CALLS][BATCH];
static const char *call_names[MAX_CALLS];
static size_t calls, sample;
static enum group groups[BATCH];

static uint64_t nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t ticks(void)
{
#ifdef __x86_64__
    __builtin_ia32_mfence();
    __builtin_ia32_lfence();

    uint64_t count = __builtin_ia32_rdtsc();

    __builtin_ia32_lfence();
    return count;
#else
    return nanoseconds();
#endif
}

static void start_clock(void)
{
    started = ticks();
}

static void stop_clock(void)
{
    times[calls][sample] = ticks() - started;
    call_names[calls++] = workload.call;
}

/* Both groups go through the same motions, so that they leave the CPU in the same state. */
static void choose_secrets(enum group group, uint64_t random, size_t text_bytes)
{
    uint64_t seed = random & -(uint64_t)group;

    for (size_t i = 0; i < sizeof workload.secrets.key; i += sizeof seed)
        store_le64(workload.secrets.key + i, seeded_next(&seed));
    for (size_t i = 0; i < text_bytes; i += sizeof seed)
        store_le64(workload.secrets.plaintext + i, seeded_next(&seed));

    workload.secrets.record_padding = (uint8_t)seeded_next(&seed);

    /* Even a short tag has the byte that is forged. */
    size_t forged = seeded_below(&seed, 12);

    for (size_t i = 0; i < BLOCK_BYTES; i++)
        workload.secrets.forgery[i] = i == forged;
}

static void time_batch(const struct host *host, size_t job)
{
    static uint64_t state = 1;

    for (sample = 0; sample < BATCH; sample++) {
        groups[sample] = seeded_next(&state) % GROUPS;
        choose_secrets(groups[sample], seeded_next(&state), workload.text_bytes);
        calls = 0;
        (void)workload_run_job(host, job, &(struct watcher){start_clock, stop_clock});
    }
}

static void add_sample(struct moments *moments, double value)
{
    double step = value - moments->mean;

    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void add_batch(struct moments moments[CUTS][GROUPS], const uint64_t batch[BATCH])
{
    uint64_t sorted[BATCH];

    qsort(memcpy(sorted, batch, sizeof sorted), BATCH, sizeof *sorted, by_value);

    /* The machine's speed drifts, so times count from the median of their batch. */
    uint64_t median = sorted[BATCH / 2];

    for (size_t cut = 0; cut < CUTS; cut++)
        for (size_t i = 0; i < BATCH; i++)
            if (batch[i] <= sorted[BATCH * percentiles[cut] / 100])
                add_sample(&moments[cut][groups[i]], (double)batch[i] - (double)median);
}

static double variance_of_mean(const struct moments *moments)
{
    return moments->squares / (moments->count - 1) / moments->count;
}

static double welch_t(const struct moments moments[GROUPS])
{
    double gap = fabs(moments[FIXED].mean - moments[RANDOM].mean);

    if (moments[FIXED].count < 2 || moments[RANDOM].count < 2 || gap == 0)
        return 0;
    return gap / sqrt(variance_of_mean(&moments[FIXED]) + variance_of_mean(&moments[RANDOM]));
}

static void time_job(const struct host *host, size_t job, struct verdict *worst)
{
    struct moments moments[MAX_CALLS][CUTS][GROUPS] = {0};
    uint64_t deadline = nanoseconds() + (uint64_t)(1e9 * seconds_per_kernel / (double)JOBS);

    do {
        time_batch(host, job);
        for (size_t call = 0; call < calls; call++)
            add_batch(moments[call], times[call]);
        worst->rounds += BATCH;
    } while (nanoseconds() < deadline);
    for (size_t call = 0; call < calls; call++)
        for (size_t cut = 0; cut < CUTS; cut++)
            if (welch_t(moments[call][cut]) >= worst->t)
                *worst = (struct verdict){welch_t(moments[call][cut]), call_names[call],
                                          workload.mode->name, workload.text_bytes, worst->rounds};
}

static void report(struct host *host, const char *label, bool must_leak)
{
    struct verdict worst = {0};

    workload_choose_secrets(0);
    for (size_t job = 0; job < JOBS; job++)
        if (workload_run_job(host, job, NULL))
            time_job(host, job, &worst);
    host_stop(host);
    tap_ok((worst.t > LEAKING_T) == must_leak,
           "%s: the largest |t| is %.1f, at %s in %s with %zu bytes (%zu secrets)", label, worst.t,
           worst.call, worst.mode, worst.text_bytes, worst.rounds);
}

static void check_kernel(const struct kernel_case *each)
{
    struct host host;

    if (!each->can_be_forced)
        return;
    host_start_case(&host, each);
    report(&host, each->label, false);
}

int main(int argc, char **argv)
{
    struct host host;

    seconds_per_kernel = argc == 2 ? strtod(argv[1], NULL) : 0;
    if (!(seconds_per_kernel > 0 && seconds_per_kernel < 1e9))
        tap_bail_out("usage: timing SECONDS");
    tap_note("|t| above %.0f means that the time depends on a secret", LEAKING_T);
    host_start_faulty(&host, branch_on_key);
    report(&host, "planted: a branch on the key must show", true);
    for_each_kernel(check_kernel);
    return tap_done();
}
