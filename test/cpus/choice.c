/* What `auto` chooses for every mix of this CPU's features: hypervisors hide them one by one. */
#include "selecting.h"
#include "tap.h"

#include <string.h>

typedef bool rule_fn(cpu_features cpu, enum selection_outcome outcome, const struct kernel *kernel);

static cpu_features needs_of(const struct kernel *kernel)
{
    return kernel->aes->needs | kernel->ghash->needs;
}

static bool fits(cpu_features cpu, enum selection_outcome outcome, const struct kernel *kernel)
{
    return outcome == SELECTION_DECLINED ||
           (outcome == SELECTION_MADE && (needs_of(kernel) & ~cpu) == 0);
}

static bool keeps_aes(cpu_features cpu, enum selection_outcome outcome, const struct kernel *kernel)
{
    return outcome != SELECTION_MADE || (kernel->aes->needs & CPU_AES) == (cpu & CPU_AES);
}

static bool serves_without_aes(cpu_features cpu, enum selection_outcome outcome,
                               const struct kernel *kernel)
{
    (void)kernel;
    return outcome == SELECTION_MADE || (cpu & CPU_AES) != 0;
}

static bool uses_both(cpu_features cpu, enum selection_outcome outcome, const struct kernel *kernel)
{
    const cpu_features basics = CPU_SSSE3 | CPU_SSE41;

    return (cpu & basics) != basics ||
           (outcome == SELECTION_MADE && (cpu & ~needs_of(kernel) & (CPU_AES | CPU_CLMUL)) == 0);
}

static bool obeys_masked(cpu_features cpu, enum selection_outcome outcome,
                         const struct kernel *kernel)
{
    (void)cpu;
    return outcome != SELECTION_MADE || kernel->stitch != NULL ||
           strcmp(kernel->ghash->name, "masked") == 0;
}

static bool holds_for_every_mix(rule_fn *rule, const char *ghash_setting)
{
    const cpu_features all = cpu_detect();
    struct selection selection;

    for (cpu_features cpu = all;; cpu = (cpu - 1) & all) {
        if (!rule(cpu, select_for_all_modes(&selection, cpu, "auto", ghash_setting),
                  &selection.kernel)) {
            tap_note("features %#x with ghash=%s: %s", cpu, ghash_setting, selection.text);
            return false;
        }
        if (cpu == 0)
            return true;
    }
}

static void check(rule_fn *rule, const char *name)
{
    tap_ok(holds_for_every_mix(rule, "auto") && holds_for_every_mix(rule, "masked"), "%s", name);
}

int main(void)
{
    check(fits, "the load succeeds, with a kernel that needs no missing feature or with none");
    check(keeps_aes, "hardware AES is never replaced by software");
    check(serves_without_aes, "a CPU without hardware AES always gets a kernel");
    tap_ok(holds_for_every_mix(uses_both, "auto"),
           "with SSE4.1, AES-NI and PCLMULQDQ are each used if present");
    tap_ok(holds_for_every_mix(obeys_masked, "masked"),
           "ghash=masked governs every kernel that is not stitched");
    return tap_done();
}
