/*
 * Seeded random call sequences on every kernel, against the default provider.
 * usage: sequences [SCRIPTS [FIRST_SEED]]
 */
#include "differential.h"
#include "library.h"
#include "tap.h"

#include <stdlib.h>

static unsigned long long scripts, next_seed;

static bool scripts_agree(void)
{
    for (unsigned long long i = 0; i < scripts; i++)
        if (!differential_run_seed(next_seed++))
            return false;
    return true;
}

static void test_library(const struct library *library)
{
    differential_open();

    bool agreed = scripts_agree();
    struct differential_tally tally = differential_tally();

    for (enum mode_id mode = 0; mode < MODES; mode++)
        agreed &= tally.messages_opened[mode] > 0 || !default_has_mode(mode);
    tap_ok(agreed && tally.failures > 0 &&
               (is_early_3_0() || (tally.tags_accepted > 0 && tally.records_opened > 0)),
           "%s: %zu calls agree (%zu fail, %zu accept a tag, %zu open a record)", library->label,
           tally.calls, tally.failures, tally.tags_accepted, tally.records_opened);
    differential_close();
}

int main(int argc, char **argv)
{
    scripts = is_light_run() ? 500 : 20000;
    if (argc > 1)
        scripts = strtoull(argv[1], NULL, 10);
    if (argc > 2)
        next_seed = strtoull(argv[2], NULL, 10);
    if (!default_has_mode(MODE_GCM_SIV))
        tap_skip("this OpenSSL has no GCM-SIV to compare with");
    for_each_library(test_library);
    return tap_done();
}
