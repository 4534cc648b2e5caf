/* From a fault in the middle of a kernel's routine, the unwinder finds its way to the caller. */
#include "each_kernel.h"
#include "fence.h"
#include "new_keys.h"
#include "operations.h"
#include "tap.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unwind.h>

enum { MAX_BYTES = 8192 };

static sigjmp_buf after_fault;
static uintptr_t return_address;
static volatile sig_atomic_t found_caller;
static struct fence data;

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *frame, void *unused)
{
    (void)unused;
    if (_Unwind_GetIP(frame) != return_address)
        return _URC_NO_REASON;
    found_caller = true;
    return _URC_END_OF_STACK;
}

static void on_fault(int number)
{
    (void)_Unwind_Backtrace(look_at_frame, NULL);
    siglongjmp(after_fault, number);
}

/* The data runs into the fence halfway. */
__attribute__((noinline)) static void overrun(const struct route *route, struct aes_key *key,
                                              size_t bytes)
{
    uint8_t *text = data.end - bytes / 2;
    union any_state state = {.ocb.blocks_done = 0};

    return_address = (uintptr_t)__builtin_return_address(0);
    route_call(route, key, &state, text, text, bytes);
}

static bool unwinds(const struct route *route, struct aes_key *key, size_t bytes)
{
    found_caller = false;
    if (sigsetjmp(after_fault, true) == 0)
        overrun(route, key, bytes);
    return found_caller;
}

static void check_kernel(const struct kernel_case *each)
{
    const struct kernel *kernel = &each->kernel;
    struct keys *keys = new_keys(kernel, WITH_HASH_KEY);
    struct aes_key *key = aes_key(keys);
    bool all_unwind = true;

    kernel->aes->expand_key(key, data.start, 16);
    kernel->ghash->set_key(hash_key(keys), &(block){0});
    ghash_prepare(kernel->ghash, hash_key(keys), MAX_BYTES);
    for (const struct operation *row = operations; row < operations + OPERATION_ROWS; row++) {
        struct route route = {kernel, row, own_routine(kernel, row) == NULL};

        if (route.is_fall_back && !has_fall_back(row))
            continue;
        if (key->is_inverted != needs_inverted_key(row))
            kernel->aes->invert_key(key);
        for (size_t bytes = 32; bytes <= MAX_BYTES; bytes *= 4)
            all_unwind = unwinds(&route, key, bytes) && all_unwind;
    }
    tap_ok(all_unwind, "%s can be unwound", each->label);
    free(keys);
}

int main(void)
{
    data = fence_new(MAX_BYTES);
    if (sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, NULL) != 0)
        tap_bail_out("cannot catch faults");
    for_each_kernel(check_kernel);
    return tap_done();
}
