/* The checks of secrets see only what their workload runs. This measures how much that is. */
#include "breakpoints.h"
#include "tap.h"
#include "workload.h"

enum { LONGEST_BYTES = 1 << 20 };

/* These would show a method that begins beyond the workload's lengths. */
static void send_long_messages(const struct host *host, const struct mode *mode, size_t iv_bytes)
{
    static uint8_t text[LONGEST_BYTES];
    struct host_cipher cipher = host_cipher(host, mode, 16);
    void *context = cipher.new_context(host->provider);
    size_t written;

    for (size_t bytes = LONGEST_BYTES; bytes > WORKLOAD_MAX_TEXT_BYTES; bytes /= 8)
        for (int turn = 0; turn < 2; turn++)
            if (!(turn ? cipher.encrypt_init : cipher.decrypt_init)(context, text, 16, text,
                                                                    iv_bytes, NULL) ||
                (mode->tag_bytes != 0 &&
                 !cipher.update(context, NULL, &written, bytes, text, bytes)) ||
                !cipher.update(context, text, &written, bytes, text, bytes))
                tap_bail_out("%s", host->detail);
    cipher.free_context(context);
}

static struct coverage coverage;

static bool reaches_enough(struct host *host, enum workload_size size)
{
    breakpoints_set_in_module(NULL);
    workload_choose_secrets(0);
    workload_run(host, size, NULL);
    coverage = breakpoints_coverage();
    send_long_messages(host, &modes[MODE_CTR], BLOCK_BYTES);
    send_long_messages(host, &modes[MODE_GCM], BLOCK_BYTES);
    send_long_messages(host, &modes[MODE_GCM], 12);

    size_t beyond = breakpoints_coverage().visited - coverage.visited;

    if (beyond != 0)
        tap_note("longer messages reach %zu more instructions", beyond);
    else
        breakpoints_note_gaps();
    breakpoints_remove();
    host_stop(host);
    return is_thorough(coverage) && beyond == 0;
}

static void check_kernel(const struct kernel_case *each)
{
    struct host host;

    if (!brings_new_part(each))
        return;
    host_start_case(&host, each);

    bool is_enough = reaches_enough(&host, WORKLOAD_FULL);

    if (coverage.total != 0)
        tap_ok(is_enough, "%s: the workload runs %zu of %zu generated instructions", each->label,
               coverage.visited, coverage.total);
}

int main(void)
{
    struct host host;

    for_each_kernel(check_kernel);
    host_start_any(&host);
    tap_ok(!reaches_enough(&host, WORKLOAD_BRIEF), "planted: short messages alone fall short");
    return tap_done();
}
