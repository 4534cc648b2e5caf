/*
 * For Valgrind's memcheck, with verdict.supp. The secrets are marked undefined,
 * and memcheck reports any branch or address that depends on them. Ciphertext stays marked.
 */
#include "plant.h"
#include "tap.h"
#include "workload.h"

#include <string.h>
#include <valgrind/memcheck.h>

static bool are_tags_marked;

/* Unless the marks reach the tags, the absence of reports proves nothing. */
static void check_marks(void)
{
    uint8_t marks[SHORT_TAG_BYTES] = {0};

    if (workload.mode->tag_bytes != 0)
        are_tags_marked &= VALGRIND_GET_VBITS(workload.tag, marks, sizeof marks) == 1 &&
                           memchr(marks, 0, sizeof marks) == NULL;
}

static unsigned count_reports(struct host *host, enum workload_size size)
{
    unsigned before = VALGRIND_COUNT_ERRORS;

    workload_choose_secrets(0);
    VALGRIND_MAKE_MEM_UNDEFINED(&workload.secrets, sizeof workload.secrets);
    are_tags_marked = true;
    for (size_t number = 0; number < workload_jobs(size); number++)
        if (workload_run_job(host, number, NULL))
            check_marks();
    host_stop(host);
    return VALGRIND_COUNT_ERRORS - before;
}

static void check_kernel(const struct kernel_case *each)
{
    struct host host;

    if (!brings_new_part(each))
        return;
    host_start_case(&host, each);
    if (is_leaky_by_design(each))
        tap_ok(count_reports(&host, WORKLOAD_BRIEF) > 0, "control: %s is flagged", each->label);
    else
        tap_ok(count_reports(&host, workload_size_for(each)) == 0 && are_tags_marked,
               "%s neither branches nor indexes on a secret", each->label);
}

int main(void)
{
    static const struct fault faults[] = {{"a branch on the key", branch_on_key},
                                          {"an index by the key", index_by_key}};

    if (!RUNNING_ON_VALGRIND)
        tap_bail_out("this program is for valgrind");
    for_each_kernel(check_kernel);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        struct host host;

        host_start_faulty(&host, faults[i].commit);
        tap_ok(count_reports(&host, WORKLOAD_BRIEF) > 0, "planted: %s is found", faults[i].name);
    }
    return tap_done();
}
