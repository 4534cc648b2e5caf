/* From a fault in the middle of a kernel's routine, the unwinder finds its way to the caller. */
#include "each_kernel.h"
#include "fence.h"
#include "modes/gcm.h"
#include "new_keys.h"
#include "tap.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unwind.h>

enum action { ABSORB, ENCRYPT_TEXT, DECRYPT_TEXT, RUN_CTR, ACTIONS };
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
__attribute__((noinline)) static void overrun(struct keys *keys, enum action action, size_t bytes)
{
    uint8_t *text = data.end - bytes / 2;
    struct gcm gcm;

    return_address = (uintptr_t)__builtin_return_address(0);
    gcm_start(&gcm, keys, data.start, GCM_STANDARD_IV_BYTES);
    if (action == ABSORB)
        (void)gcm_add_aad(&gcm, keys, text, bytes);
    else if (action == RUN_CTR)
        aes_run(keys->kernel->aes, AES_CTR32_PUBLIC, aes_key(keys), &gcm.state, text, text, bytes);
    else
        (void)gcm_crypt(&gcm, keys, text, text, bytes, action == ENCRYPT_TEXT ? ENCRYPT : DECRYPT);
}

static bool unwinds(struct keys *keys, enum action action, size_t bytes)
{
    found_caller = false;
    if (sigsetjmp(after_fault, true) == 0)
        overrun(keys, action, bytes);
    return found_caller;
}

static void check_kernel(const struct kernel_case *each)
{
    struct keys *keys = new_keys(&each->kernel, WITH_HASH_KEY);
    bool all_unwind = true;

    gcm_set_key(keys, data.start, 16);
    for (enum action action = ABSORB; action < ACTIONS; action++)
        for (size_t bytes = 32; bytes <= MAX_BYTES; bytes *= 4)
            all_unwind = unwinds(keys, action, bytes) && all_unwind;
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
