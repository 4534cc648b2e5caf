/*
 * The two providers take turns in short slices, so that both meet the same conditions, and a heat
 * counts its fastest slices. Each trial runs several heats, spread over the whole time, and keeps
 * the quietest. The two costs of a trial therefore always come from the same moment.
 *
 * Every trial gets one heat. Nothing else runs once the time is up.
 */
#include "race.h"

#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { HEATS = 8, MAX_ROUNDS = 2000, PERCENTILE = 5, CHAIN_TURNS = 2000 };

/* However late it is, so that one interruption cannot spoil a heat. Long messages get just one. */
enum { MIN_ROUNDS = 5 };

/* A message this long fills a slice by itself, and gains nothing from a warm cache. */
enum { LONG_BYTES = 1 << 20 };

/* A message this long brings a context's key to its full size. */
enum { WARMING_BYTES = 16384 };

static const double slice_seconds = 1e-4;

static double now(void)
{
    struct timespec time;

    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/*
 * A chain of dependent operations runs at the core's real clock. Every x86-64 core with AES takes
 * three cycles to multiply, which hides a busy sibling thread better than one-cycle additions do.
 */
#ifdef __x86_64__
#define LINK(chain) ((chain) * (chain))
enum { LINK_CYCLES = 3 };
#else
#define LINK(chain) ((chain) + (chain))
enum { LINK_CYCLES = 1 };
#endif

static double time_one_cycle(void)
{
    enum { LINKS = 8 };
    uint64_t chain = 3;
    double start = now();

    for (int turn = 0; turn < CHAIN_TURNS; turn++) {
#pragma GCC unroll 8
        for (int link = 0; link < LINKS; link++) {
            __asm__ volatile("" : "+r"(chain));
            chain = LINK(chain);
        }
    }
    return (now() - start) / (CHAIN_TURNS * LINKS * LINK_CYCLES);
}

static double time_one_repeat(struct workload *workload, enum side side, size_t repeats)
{
    double start = now();

    workload_run(workload, side, repeats);
    return (now() - start) / (double)repeats;
}

/* Also warms the caches and the contexts. With longer messages, a cold context hardly shows. */
static size_t repeats_in_a_slice(struct workload *workload, enum side side, size_t contexts,
                                 double bytes)
{
    size_t repeats = 1;

    if (bytes >= LONG_BYTES)
        return 1;
    if (bytes > WARMING_BYTES)
        contexts = 1 + (size_t)((double)contexts * WARMING_BYTES / bytes);
    workload_run(workload, side, contexts);
    /* A slice must seem long enough twice, since the first may have been interrupted. */
    for (int check = 0; check < 2; check++)
        while (time_one_repeat(workload, side, repeats) * (double)repeats < slice_seconds / 2)
            repeats *= 2;
    return repeats;
}

static int compare_times(const void *one, const void *other)
{
    double a = *(const double *)one;
    double b = *(const double *)other;

    return (a > b) - (a < b);
}

static double low_percentile(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    return times[count * PERCENTILE / 100];
}

static void run_heat(const struct trial *trial, const struct conditions *conditions,
                     double deadline, struct cost costs[SIDES])
{
    static double slices[SIDES][MAX_ROUNDS];
    static double cycles[MAX_ROUNDS];
    struct workload *workload = workload_new(trial, conditions);
    size_t sides = trial_sides(trial);
    size_t repeats[SIDES];
    size_t least_rounds = trial_mean_bytes(trial) < LONG_BYTES ? MIN_ROUNDS : 1;
    size_t rounds = 0;

    for (enum side side = FASTAES; side < sides; side++)
        repeats[side] =
            repeats_in_a_slice(workload, side, conditions->contexts, trial_mean_bytes(trial));
    do {
        cycles[rounds] = time_one_cycle();
        for (enum side side = FASTAES; side < sides; side++)
            slices[side][rounds] = time_one_repeat(workload, side, repeats[side]);
    } while (++rounds < least_rounds || (rounds < MAX_ROUNDS && now() < deadline));
    workload_free(workload);

    size_t clockings = rounds;

    while (clockings < MIN_ROUNDS)
        cycles[clockings++] = time_one_cycle();

    double cycle = low_percentile(cycles, clockings);

    for (enum side side = FASTAES; side < sides; side++) {
        costs[side].seconds = low_percentile(slices[side], rounds) / (double)trial_messages(trial);
        costs[side].cycles = costs[side].seconds / cycle;
    }
}

/* A product, so that neither side weighs more for being slower. */
static double slowness(const struct trial *trial, const struct cost costs[SIDES])
{
    return costs[FASTAES].seconds * (trial->peer != NULL ? costs[DEFAULT].seconds : 1);
}

void race(struct plan *plan, double seconds)
{
    bool shows_progress = isatty(STDERR_FILENO);
    size_t heats = HEATS * plan->count;
    double start = now();

    for (size_t heat = 0; heat < heats; heat++) {
        struct trial *trial = &plan->trials[heat % plan->count];
        bool is_first = heat < plan->count;
        double deadline = start + seconds * (double)(heat + 1) / (double)heats;
        struct cost costs[SIDES] = {0};

        if (!is_first && now() >= deadline)
            continue;
        if (shows_progress)
            (void)fprintf(stderr, "\rMeasuring: %3zu%%", 100 * heat / heats);
        run_heat(trial, &plan->conditions, deadline, costs);
        if (is_first || slowness(trial, costs) < slowness(trial, trial->costs)) {
            trial->costs[FASTAES] = costs[FASTAES];
            trial->costs[DEFAULT] = costs[DEFAULT];
        }
    }
    if (shows_progress)
        (void)fprintf(stderr, "\r%15s\r", "");
}
