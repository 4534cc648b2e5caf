#include "each_kernel.h"

#include "tap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool is_light_run(void)
{
    const char *setting = getenv("FASTAES_TEST_LIGHT");

    return setting != NULL && strcmp(setting, "1") == 0;
}

static bool is_wanted(const char *variable, const char *name)
{
    const char *wanted = getenv(variable);

    return wanted == NULL || strcmp(wanted, name) == 0;
}

/* Of the rows that share a name, the settings reach the first that the CPU runs. */
static bool can_be_forced(const struct kernel_row *row, cpu_features cpu)
{
    for (const struct kernel_row *earlier = kernel_table; earlier < row; earlier++) {
        struct kernel kernel = kernel_from_row(earlier, GHASH_AUTO);

        if (earlier->use != ROW_AUTO_ONLY && strcmp(earlier->name, row->name) == 0 &&
            kernel_runs_on(&kernel, cpu))
            return false;
    }
    return row->use != ROW_AUTO_ONLY;
}

void for_each_kernel(void (*visit)(const struct kernel_case *))
{
    static const char *const settings[GHASH_METHODS] = {"auto", "masked", "table"};
    cpu_features cpu = cpu_detect();

    for (size_t i = 0; i < kernel_table_rows; i++) {
        const struct kernel_row *row = &kernel_table[i];

        for (enum ghash_method method = GHASH_AUTO; method < GHASH_METHODS; method++) {
            if (row->ghash[method] == NULL || !is_wanted("FASTAES_TEST_KERNEL", row->name) ||
                !is_wanted("FASTAES_TEST_GHASH", settings[method]))
                continue;

            struct kernel_case each = {.kernel = kernel_from_row(row, method),
                                       .can_be_forced = can_be_forced(row, cpu),
                                       .kernel_setting = row->name,
                                       .ghash_setting = settings[method]};

            (void)snprintf(each.label, sizeof each.label, "%s with %s", row->name,
                           row->ghash[method]->name);
            if (kernel_runs_on(&each.kernel, cpu))
                visit(&each);
            else
                tap_skip("this CPU cannot run %s", each.label);
        }
    }
}

bool is_first_sight(const void *part)
{
    static const void *seen[256];
    size_t i = 0;

    while (seen[i] != NULL && seen[i] != part)
        i++;
    if (seen[i] == part)
        return false;
    seen[i] = part;
    return true;
}
