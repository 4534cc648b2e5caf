/* `fastaes bench`: turns the options into a plan, races it, and prints the results. */
#include "fatal.h"
#include "options.h"
#include "papers/papers.h"
#include "race.h"
#include "report.h"
#include "rows.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static struct options options;

    options_parse(&options, argc, argv);
    libcrypto_open(options.libcrypto);
    if (list_has(&options.kernels, "all") || (options.papers && options.kernels.count == 0))
        options.kernels = contender_kernels(options.module);

    struct plan plan = {.conditions = options.conditions, .peer = contender_default()};

    if (options.papers)
        papers_plan(&plan, options.module, &options.kernels);
    else
        rows_plan(&plan, &options);
    if (plan.count == 0)
        usage_error("these options leave nothing to measure");
    race(&plan, options.seconds);
    if (options.json) {
        report_json(&plan);
    } else {
        report_heading(&plan);
        (options.papers ? papers_report : report_table)(&plan);
    }
    plan_free(&plan);
    contender_unload_all();
    if (fflush(stdout) != 0 || ferror(stdout))
        fatal("cannot write the results");
    return EXIT_SUCCESS;
}
