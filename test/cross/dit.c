/* On a CPU with DIT: the bit is set whenever a kernel runs, and the caller gets back what it had.
 */
#include "kernels/timing_mode.h"
#include "spies.h"
#include "tap.h"
#include "workload.h"

static bool caller_sets_dit;
static unsigned kernel_calls, calls_without_dit, changes_left_behind;

static bool dit_is_set(void)
{
    if (fastaes_dit_set() != 0)
        return true;
    fastaes_dit_clear();
    return false;
}

static void note_call(const struct spied_call *call)
{
    (void)call;
    kernel_calls++;
    calls_without_dit += !dit_is_set();
}

static void prepare_dit(void)
{
    if (caller_sets_dit)
        (void)fastaes_dit_set();
    else
        fastaes_dit_clear();
}

static void check_dit(void)
{
    changes_left_behind += dit_is_set() != caller_sets_dit;
}

static void check_kernel(const struct kernel_case *each)
{
    struct host host = {0};

    host_start_case(&host, each);
    *host_kernel(&host) = spied_kernel(host_kernel(&host), note_call);
    workload_choose_secrets(0);
    kernel_calls = calls_without_dit = changes_left_behind = 0;
    for (int setting = 0; setting < 2; setting++) {
        caller_sets_dit = setting;
        workload_run(&host, WORKLOAD_BRIEF, &(struct watcher){prepare_dit, check_dit});
    }
    tap_ok(kernel_calls > 0 && calls_without_dit == 0, "%s runs with DIT set", each->label);
    tap_ok(changes_left_behind == 0, "%s leaves DIT as it was", each->label);
    host_stop(&host);
}

int main(void)
{
    for_each_kernel(check_kernel);
    return tap_done();
}
