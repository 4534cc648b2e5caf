/*
 * `fastaes bench` compares fastaes with OpenSSL's default provider through EVP, in one process.
 *
 *   provider.c     loads each in a library context of its own, and asks fastaes for its ciphers
 *   operation.c    the EVP calls that programs make for one message
 *   selection.c    turns the options into a plan: a row for each cipher, operation and size
 *   workload.c     a row's contexts and buffers. Both providers must first give the same bytes
 *   timing.c       runs the two alternately, and says how interruptions are left out
 *   papers/        the comparisons of the papers, with the baselines that they need
 *
 * A lead is the default provider's cost divided by that of fastaes. Unless the operation pads, ECB,
 * CBC and key wrap run on the size rounded up to what they take.
 */
#include "fatal.h"
#include "options.h"
#include "papers/papers.h"
#include "report.h"
#include "selection.h"
#include "timing.h"
#include "workload.h"

#include <stdio.h>
#include <stdlib.h>

static void measure_heap(struct plan *plan)
{
    for (struct row *row = plan->rows; row < plan->rows + plan->count; row++) {
        struct workload *workload = workload_new(row, &plan->conditions);

        for (enum side side = FASTAES; side < row_sides(row); side++)
            row->costs[side].heap_bytes = workload_heap_bytes(workload, side);
        workload_free(workload);
    }
}

int main(int argc, char **argv)
{
    static struct options options;

    options_parse(&options, argc, argv);
    libcrypto_open(options.libcrypto);
    if (list_has(&options.kernels, "all") || (options.papers && options.kernels.count == 0))
        options.kernels = provider_kernels(options.module);

    struct plan plan = {.conditions = options.conditions,
                        .peer = provider_default(),
                        .peer_name = options.counters ? "uncounted" : "default",
                        .is_of_heap = options.heap};

    if (options.papers)
        papers_plan(&plan, options.module, &options.kernels);
    else
        select_rows(&plan, &options);
    if (plan.count == 0)
        usage_error("these options leave nothing to measure");
    if (options.heap)
        measure_heap(&plan);
    else
        time_plan(&plan, options.seconds);
    if (options.json) {
        report_json(&plan);
    } else {
        report_heading(&plan);
        (options.papers ? papers_report : report_table)(&plan);
    }
    plan_free(&plan);
    provider_unload_all();
    if (fflush(stdout) != 0 || ferror(stdout))
        fatal("cannot write the results");
    return EXIT_SUCCESS;
}
