/*
 * For constant_time.t, under tracer.c: runs the safety workload on each kernel with each choice of
 * secrets, and prints "KERNEL<tab>SECRETS<tab>CALL" for each stretch that it has traced.
 */
#include "marker.h"
#include "plant.h"
#include "tap.h"
#include "workload.h"

#include <stdio.h>
#include <sys/wait.h>

static const char *label;
static unsigned secrets;

static void end_call(void)
{
    stop_tracing();
    printf("%s\t%u\t%s in %s with %zu bytes\n", label, secrets, workload.call, workload.mode->name,
           workload.text_bytes);
}

/* Each choice gets a process of its own, so that all find the heap in the same state. */
static void trace_workloads(struct host *host, const char *name, enum workload_size size)
{
    label = name;
    for (secrets = 0; secrets < WORKLOAD_VARIANTS; secrets++) {
        int status = 0;

        (void)fflush(stdout);
        pid_t child = fork();

        if (child == 0) {
            workload_choose_secrets(secrets);
            workload_run(host, size, &(struct watcher){start_tracing, end_call});
            _exit(fflush(stdout) == 0 ? 0 : 1);
        }
        if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
            tap_bail_out("the workload failed on %s", name);
    }
    host_stop(host);
}

/* The build's secrecy check proves the generated routines, so the long runs are for the C. */
static void trace_kernel(const struct kernel_case *each)
{
    struct host host = {0};

    if (!brings_new_part(each))
        return;
    host_start_case(&host, each);
    trace_workloads(&host, each->label,
                    shows_most_c(each) && !is_light_run() ? WORKLOAD_SAMPLED : WORKLOAD_BRIEF);
}

static void trace_fault(const char *name, fault_fn *fault)
{
    struct host host = {0};

    host_start_faulty(&host, fault);
    trace_workloads(&host, name, WORKLOAD_BRIEF);
}

int main(void)
{
    for_each_kernel(trace_kernel);
    trace_fault("a planted branch", branch_on_key);
    trace_fault("a planted index", index_by_key);
    return 0;
}
