/* `fastaes bench`: turns the options into a plan, races it, and prints the results. */
#include "fatal.h"
#include "options.h"
#include "papers.h"
#include "race.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SWEEP_END = 1 << 20 };

static const struct list usual_ciphers = {
    4, {"aes-128-gcm", "aes-256-gcm", "aes-128-ctr", "aes-256-ctr"}};
static const struct list usual_sizes = {6, {"40", "576", "1500", "4096", "imix", "16384"}};
static const struct list usual_gcm_operations = {4, {"encrypt", "decrypt", "fresh", "key"}};
static const struct list usual_ctr_operations = {2, {"encrypt", "key"}};
static const struct list left_to_fastaes = {1, {NULL}};

static const struct list *given_or(const struct list *given, const struct list *usual)
{
    return given->count != 0 ? given : usual;
}

/* Each power of two, one byte more, and a ragged size between it and the next. */
static void add_sweep(struct plan *plan, const struct contender *fastaes,
                      const struct cipher *cipher, enum operation operation)
{
    for (size_t size = 1; size < SWEEP_END; size *= 2) {
        plan_add(plan, fastaes, cipher, operation, size);
        plan_add(plan, fastaes, cipher, operation, size + 1);
        plan_add(plan, fastaes, cipher, operation, size + size / 2 - (size > 4));
    }
    plan_add(plan, fastaes, cipher, operation, SWEEP_END);
}

static void add_sizes(struct plan *plan, const struct list *sizes, const struct contender *fastaes,
                      const struct cipher *cipher, enum operation operation)
{
    for (size_t i = 0; i < sizes->count; i++) {
        const char *size = sizes->items[i];

        if (strcmp(size, "sweep") == 0)
            add_sweep(plan, fastaes, cipher, operation);
        else if (strcmp(size, "imix") == 0)
            plan_add(plan, fastaes, cipher, operation, IMIX);
        else
            plan_add(plan, fastaes, cipher, operation,
                     options_number("a size", size, 1, MAX_MESSAGE_BYTES));
    }
}

static void add_contender(struct plan *plan, const struct options *options,
                          const struct contender *fastaes)
{
    const struct list *names = given_or(&options->ciphers, &usual_ciphers);

    for (size_t c = 0; c < names->count; c++) {
        const struct cipher *cipher = cipher_named(names->items[c]);
        const struct list *operations = given_or(
            &options->operations, cipher->is_gcm ? &usual_gcm_operations : &usual_ctr_operations);

        for (size_t o = 0; o < operations->count; o++)
            add_sizes(plan, given_or(&options->sizes, &usual_sizes), fastaes, cipher,
                      operation_named(operations->items[o]));
    }
}

static void add_kernels(struct plan *plan, const struct options *options)
{
    const struct list *kernels = given_or(&options->kernels, &left_to_fastaes);
    const struct list *ghashes = given_or(&options->ghashes, &left_to_fastaes);

    for (size_t k = 0; k < kernels->count; k++)
        for (size_t g = 0; g < ghashes->count; g++)
            add_contender(plan, options,
                          contender_fastaes(options->module, kernels->items[k], ghashes->items[g]));
}

static bool wants_all_kernels(const struct options *options)
{
    for (size_t i = 0; i < options->kernels.count; i++)
        if (strcmp(options->kernels.items[i], "all") == 0)
            return true;
    return options->papers && options->kernels.count == 0;
}

int main(int argc, char **argv)
{
    static struct options options;

    options_parse(&options, argc, argv);
    libcrypto_open(options.libcrypto);
    if (wants_all_kernels(&options))
        options.kernels = contender_kernels(options.module);

    struct plan plan = {.conditions = options.conditions, .peer = contender_default()};

    if (options.papers)
        papers_plan(&plan, options.module, &options.kernels);
    else
        add_kernels(&plan, &options);
    if (plan.count == 0)
        usage_error("these options leave nothing to measure");
    race(&plan, options.seconds);
    if (options.json) {
        report_json(&plan);
    } else {
        report_heading(&plan);
        (options.papers ? papers_report : report_table)(&plan);
    }
    free(plan.trials);
    contender_unload_all();
    if (fflush(stdout) != 0)
        fatal("cannot write the results");
    return EXIT_SUCCESS;
}
