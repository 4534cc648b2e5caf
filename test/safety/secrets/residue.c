/*
 * After each call, nothing that depends on a secret is left in a register, on the dead stack or in
 * freed memory, but for the tag that the caller has. No call takes more than 16 KiB of stack.
 */
#include "heap.h"
#include "plant.h"
#include "scrub.h"
#include "secret.h"
#include "tap.h"
#include "trap.h"
#include "twins.h"
#include "workload.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STACK_LIMIT_BYTES = 16 * 1024, WATCHED_WORDS = 24 * 1024 / sizeof(uint64_t) };

#define PAINT UINT64_C(0x5a5a5a5a5a5a5a5a)

static struct host host;
static enum workload_size size;
static bool is_in_call;

static bool is_blank_or_public(uint64_t word)
{
    return word == 0 || word == PAINT || word == *(const unaligned_u64 *)workload.tag ||
           word == *(const unaligned_u64 *)(workload.tag + 8);
}

/* A 32-bit CPU copies the tag in quarters, and a G5 reverses its bytes a quarter at a time. */
enum { HANDLES_QUARTERS = sizeof(void *) == 4 || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

static bool is_quarter(uint32_t half, const uint8_t *quarter)
{
    return half == load_le32(quarter) || memcmp(&half, quarter, sizeof half) == 0;
}

/* Either half of a word may be one. */
static uint64_t without_quarters_of_tag(uint64_t word)
{
    for (size_t i = 0; HANDLES_QUARTERS && i < BLOCK_BYTES; i += 4)
        for (unsigned shift = 0; shift < 64; shift += 32)
            if (is_quarter((uint32_t)(word >> shift), workload.tag + i))
                word &= ~((uint64_t)UINT32_MAX << shift);
    return word;
}

static void observe_word(const char *place, size_t index, uint64_t *word)
{
    if (!is_blank_or_public(*word))
        twins_observe(place, index, without_quarters_of_tag(*word));
}

static void clear_word(const char *place, size_t index, uint64_t *word)
{
    (void)place, (void)index;
    *word = 0;
}

/* The test handles the secrets too, so each call starts from a clean slate. */
static void wipe_slate(mcontext_t *stopped)
{
    uint64_t *dead = stack_pointer(stopped) - WATCHED_WORDS;

    visit_scratch_registers(stopped, clear_word);
    for (size_t i = 0; i < WATCHED_WORDS; i++)
        dead[i] = PAINT;
}

static void observe_slate(mcontext_t *stopped)
{
    uint64_t *top = stack_pointer(stopped);

    visit_scratch_registers(stopped, observe_word);
    for (size_t depth = 1; depth <= WATCHED_WORDS; depth++) {
        if (*(top - depth) == PAINT)
            continue;
        /* No other twin has this value, so they cannot agree. */
        if (depth * sizeof *top > STACK_LIMIT_BYTES)
            twins_observe("too deep a stack, at depth", depth * sizeof *top, (uint64_t)getpid());
        observe_word("the stack, at depth", depth * sizeof *top, top - depth);
    }
    twins_observe("the end of the call", 0, 0);
}

static void handle_trap(mcontext_t *stopped)
{
    (is_in_call ? observe_slate : wipe_slate)(stopped);
    is_in_call = !is_in_call;
}

/* Has no frame, which would cover up what a call left. */
static void trap(void)
{
    TRAP();
}

static void observe_freed(const void *memory, size_t bytes)
{
    const volatile aliasing_word *words = memory;

    for (size_t i = 0; i < bytes / sizeof *words; i++)
        if (words[i] != 0)
            twins_observe("freed memory, at offset", i * sizeof *words, words[i]);
}

static void run_watched(void)
{
    heap.before_free = observe_freed;
    workload_run(&host, size, &(struct watcher){trap, trap});
}

static const char *place_of_residue(void)
{
    const char *place = twins_difference(run_watched);

    host_stop(&host);
    return place;
}

static void check_kernel(const struct kernel_case *each)
{
    if (!brings_new_part(each))
        return;
    host_start_case(&host, each);
    size = workload_size_for(each);
    tap_ok(place_of_residue() == NULL, "%s leaves no secret behind", each->label);
}

static void leave_on_stack(const struct ctr_call *call)
{
    uint8_t frame[8 * 1024];

    scrubbed_copy(frame, some_round_key(call), BLOCK_BYTES);
}

static void leave_in_vector_register(const struct ctr_call *call)
{
#ifdef __x86_64__
    __asm__ volatile("movups (%0), %%xmm13" : : "r"(some_round_key(call)) : "xmm13");
#elif defined(__arm__)
    __asm__ volatile("vldm %0, {d6, d7}" : : "r"(some_round_key(call)) : "d6", "d7");
#elif defined(__powerpc64__)
    __asm__ volatile(".machine altivec\nlvx 19, 0, %0" : : "r"(some_round_key(call)) : "memory");
#else
    __asm__ volatile("ldr q29, [%0]" : : "r"(some_round_key(call)) : "v29");
#endif
}

static void leave_in_heap(const struct ctr_call *call)
{
    uint8_t *copy = malloc(BLOCK_BYTES);

    if (copy != NULL)
        scrubbed_copy(copy, some_round_key(call), BLOCK_BYTES);
    free(copy);
}

static void use_deep_stack(const struct ctr_call *call)
{
    uint8_t frame[STACK_LIMIT_BYTES];

    scrubbed_copy(frame, (const uint8_t *)&call->bytes, 1);
}

static void check_fault(const char *name, fault_fn *fault, const char *expected)
{
    host_start_faulty(&host, fault);
    size = WORKLOAD_BRIEF;

    const char *place = place_of_residue();

    tap_ok(place != NULL && strstr(place, expected) != NULL, "planted: %s is found", name);
}

int main(void)
{
    on_trap(handle_trap);
    for_each_kernel(check_kernel);
    check_fault("a round key on the stack", leave_on_stack, "the stack");
    check_fault("a round key in a vector register", leave_in_vector_register, "word");
    check_fault("a round key in freed memory", leave_in_heap, "freed");
    check_fault("a deep stack", use_deep_stack, "too deep");
    return tap_done();
}
