/* No call into the module, and no load, takes more stack than a small thread or a signal has. */
#include "workload.h"

#include <stdio.h>

enum { LIMIT_BYTES = 6 * 1024, PAINTED_BYTES = 32 * 1024, OWN_FRAME_BYTES = 256, PAINT = 0xa5 };

static struct {
    size_t bytes;
    char where[64];
} deepest;

static volatile uint8_t *top;

/* The next function that the caller calls gets the same stretch of stack as this one. */
__attribute__((noinline)) static void paint(void)
{
    top = __builtin_frame_address(0);
    for (size_t depth = OWN_FRAME_BYTES; depth < PAINTED_BYTES; depth++)
        top[-(ptrdiff_t)depth] = PAINT;
}

__attribute__((noinline)) static void measure(void)
{
    size_t depth = PAINTED_BYTES - 1;

    while (depth > deepest.bytes && top[-(ptrdiff_t)depth] == PAINT)
        depth--;
    if (depth <= deepest.bytes)
        return;
    deepest.bytes = depth;
    (void)snprintf(deepest.where, sizeof deepest.where, "%s in %s, of %zu bytes", workload.call,
                   workload.mode->name, workload.text_bytes);
}

static void check_kernel(const struct kernel_case *each)
{
    struct host host = {each->kernel_setting, each->ghash_setting, .provider = NULL};
    OSSL_provider_init_fn *entry = module_entry();

    if (each->can_be_forced) {
        deepest.bytes = 0;
        paint();

        bool has_loaded = host_try_start(&host, entry);

        measure();
        tap_ok(has_loaded && deepest.bytes <= LIMIT_BYTES, "%s: the load takes %zu bytes",
               each->label, deepest.bytes);
        if (has_loaded)
            host_stop(&host);
    }
    deepest.bytes = 0;
    host_start_case(&host, each);
    workload_run(&host, WORKLOAD_SAMPLED, &(struct watcher){paint, measure});
    tap_ok(deepest.bytes <= LIMIT_BYTES, "%s: a call takes at most %zu bytes (%s)", each->label,
           deepest.bytes, deepest.where);
    host_stop(&host);
}

__attribute__((noinline)) static void take_too_much(void)
{
    volatile uint8_t frame[LIMIT_BYTES + 64];

    frame[0] = 0;
    (void)frame[0];
}

int main(void)
{
    workload_choose_secrets(0);
    workload.mode = &modes[MODE_GCM];
    workload.call = "a planted call";
    paint();
    take_too_much();
    measure();
    tap_ok(deepest.bytes > LIMIT_BYTES, "planted: a frame beyond the limit is found");
    for_each_kernel(check_kernel);
    return tap_done();
}
