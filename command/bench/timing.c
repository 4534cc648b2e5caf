/*
 * Times rows on a machine whose speed changes from one moment to the next.
 *
 * The two providers run alternately for about 0.1 ms at a time, so that both meet the same
 * conditions. We take the 5th percentile of those slices, to leave out interruptions. The whole
 * plan is timed in up to eight passes, and a row reports the pass in which it ran fastest. Its two
 * costs therefore always come from the same moment. The first pass is completed however little time
 * is allowed.
 *
 * Cycles are those of the core, whose clock is measured by a chain of dependent instructions.
 */
#include "timing.h"

#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { PASSES = 8, MAX_ROUNDS = 2000, PERCENTILE = 5, CHAIN_TURNS = 2000 };

/* However late it is, so that one interruption cannot spoil a pass. Long messages get just one. */
enum { MIN_ROUNDS = 5 };

/* At first the cache favours the side whose contexts were made last. */
enum { MIN_SHUFFLED_ROUNDS = 400 };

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

static size_t least_rounds_for(const struct row *row, const struct conditions *conditions)
{
    if (row_mean_bytes(row) >= LONG_BYTES)
        return 1;
    return conditions->is_shuffled ? MIN_SHUFFLED_ROUNDS : MIN_ROUNDS;
}

static void time_row(const struct row *row, const struct conditions *conditions, double deadline,
                     struct cost costs[SIDES])
{
    static double slices[SIDES][MAX_ROUNDS];
    static double cycles[MAX_ROUNDS];
    struct workload *workload = workload_new(row, conditions);
    size_t sides = row_sides(row);
    size_t repeats[SIDES];
    size_t least_rounds = least_rounds_for(row, conditions);
    size_t rounds = 0;

    for (enum side side = FASTAES; side < sides; side++)
        repeats[side] =
            repeats_in_a_slice(workload, side, conditions->contexts, row_mean_bytes(row));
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
        costs[side].seconds = low_percentile(slices[side], rounds) / (double)row_messages(row);
        costs[side].cycles = costs[side].seconds / cycle;
    }
}

/* A product, so that neither side weighs more for being slower. */
static double slowness(const struct row *row, const struct cost costs[SIDES])
{
    return costs[FASTAES].seconds * (row->peer != NULL ? costs[PEER].seconds : 1);
}

void time_plan(struct plan *plan, double seconds)
{
    bool shows_progress = isatty(STDERR_FILENO);
    size_t turns = PASSES * plan->count;
    double start = now();

    for (size_t turn = 0; turn < turns; turn++) {
        struct row *row = &plan->rows[turn % plan->count];
        bool is_first = turn < plan->count;
        double deadline = start + seconds * (double)(turn + 1) / (double)turns;
        struct cost costs[SIDES] = {0};

        if (!is_first && now() >= deadline)
            continue;
        if (shows_progress)
            (void)fprintf(stderr, "\rMeasuring: %3zu%%", 100 * turn / turns);
        time_row(row, &plan->conditions, deadline, costs);
        if (is_first || slowness(row, costs) < slowness(row, row->costs)) {
            row->costs[FASTAES] = costs[FASTAES];
            row->costs[PEER] = costs[PEER];
        }
    }
    if (shows_progress)
        (void)fprintf(stderr, "\r%15s\r", "");
}
