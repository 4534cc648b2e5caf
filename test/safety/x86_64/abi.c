/*
 * Every routine of every kernel gives back the registers that belong to its caller, and at each
 * generated instruction the unwinder can recover them, as a profiler or a crash handler would.
 */
#include "breakpoints.h"
#include "host.h"
#include "new_keys.h"
#include "operations.h"
#include "tap.h"

#include <cpuid.h>
#include <stdlib.h>
#include <unwind.h>
#include <x86intrin.h>

enum { MAX_BYTES = 17 * 1024, SAVED_REGISTERS = 6, DIRECTION_FLAG = 1 << 10 };
enum { XSAVE_LEAF = 13, HAS_XGETBV_1 = 1 << 2, UPPER_HALVES = 1 << 2 | 1 << 6 };

/* rbx, rbp and r12 to r15, by their DWARF numbers. Each is marked with MARK plus that number. */
static const int saved_registers[SAVED_REGISTERS] = {3, 6, 12, 13, 14, 15};
#define MARK UINT64_C(0x1122334455667700)

typedef void routine_fn(void);

/* Calls the routine with marked registers, and stores what they hold afterwards. */
void call_marked(routine_fn *routine, const uintptr_t arguments[6], uint64_t after[]);
extern uint8_t marked_call_returns[];
routine_fn clobbers_rbx, hides_push, hides_save, dirties_ymm;
extern uint8_t planted_start[], planted_end[];

__asm__(".pushsection .text\n"
        "call_marked:\n"
        "    .cfi_startproc; .cfi_undefined rip\n"
        "    .irp r,rbx,rbp,r12,r13,r14,r15,rdx; push %\\r; .endr\n"
        "    movabs $0x1122334455667700, %rax\n"
        "    lea 3(%rax), %rbx; lea 6(%rax), %rbp\n"
        "    .irp n,12,13,14,15; lea \\n(%rax), %r\\n; .endr\n"
        "    mov %rdi, %rax; mov %rsi, %r11\n"
        "    .irp r,rdi,rsi,rdx,rcx,r8,r9; mov (%r11), %\\r; add $8, %r11; .endr\n"
        "    call *%rax\n"
        "marked_call_returns:\n"
        "    pop %rdx\n"
        "    .irp r,rbx,rbp,r12,r13,r14,r15; mov %\\r, (%rdx); add $8, %rdx; .endr\n"
        "    .irp r,r15,r14,r13,r12,rbp,rbx; pop %\\r; .endr\n"
        "    ret; .cfi_endproc\n"
        "planted_start:\n"
        "clobbers_rbx: .cfi_startproc; xor %ebx, %ebx; ret; .cfi_endproc\n"
        "hides_push: .cfi_startproc; push $0; pop %rax; ret; .cfi_endproc\n"
        "hides_save: .cfi_startproc; xchg %rax, %r12; xchg %rax, %r12; ret; .cfi_endproc\n"
        "dirties_ymm: .cfi_startproc; vcmpeqps %ymm0, %ymm0, %ymm0; ret; .cfi_endproc\n"
        "planted_end:\n"
        ".popsection");

static bool keeps_registers, unwinds, cpu_tracks_upper_halves;

/* SSE code runs slowly on some CPUs while the upper halves of the vector registers are in use. */
__attribute__((target("xsave"))) static bool are_upper_halves_dirty(void)
{
    return cpu_tracks_upper_halves && (_xgetbv(1) & UPPER_HALVES) != 0;
}

static void clean_upper_halves(void)
{
    if (cpu_tracks_upper_halves)
        __asm__ volatile("vzeroupper");
}

/* A CPU is free to report them as always in use. */
static void learn_whether_cpu_tracks_upper_halves(void)
{
    unsigned int features = 0, unused;

    (void)__get_cpuid_count(XSAVE_LEAF, 1, &features, &unused, &unused, &unused);
    cpu_tracks_upper_halves = (cpu_detect() & CPU_AVX) != 0 && (features & HAS_XGETBV_1) != 0;
    clean_upper_halves();
    cpu_tracks_upper_halves &= !are_upper_halves_dirty();
}

static bool are_marked(const uint64_t values[SAVED_REGISTERS])
{
    for (size_t i = 0; i < SAVED_REGISTERS; i++)
        if (values[i] != MARK + (uint64_t)saved_registers[i])
            return false;
    return true;
}

static _Unwind_Reason_Code read_marked_frame(struct _Unwind_Context *frame, void *values)
{
    if (_Unwind_GetIP(frame) != (uintptr_t)marked_call_returns)
        return _URC_NO_REASON;
    for (size_t i = 0; i < SAVED_REGISTERS; i++)
        ((uint64_t *)values)[i] = _Unwind_GetGR(frame, saved_registers[i]);
    return _URC_END_OF_STACK;
}

static void unwind_from(const char *routine, size_t offset)
{
    uint64_t values[SAVED_REGISTERS] = {0};

    _Unwind_Backtrace(read_marked_frame, values);
    if (unwinds && !are_marked(values))
        tap_note("cannot unwind from %s+%#zx", routine, offset);
    unwinds &= are_marked(values);
}

static void call(routine_fn *routine, const uintptr_t arguments[6])
{
    uint64_t after[SAVED_REGISTERS];
    unsigned int mxcsr = _mm_getcsr();

    clean_upper_halves();
    call_marked(routine, arguments, after);
    keeps_registers &= !are_upper_halves_dirty() && are_marked(after) && _mm_getcsr() == mxcsr &&
                       (__readeflags() & DIRECTION_FLAG) == 0;
}

#define CALL(routine, ...) call((routine_fn *)(routine), (uintptr_t[6]){__VA_ARGS__})

static block buffer[MAX_BYTES / BLOCK_BYTES];

static void set_keys(const struct kernel *kernel, struct aes_key *key, size_t bytes, size_t turn)
{
    struct hash_key *hash_key = hash_key_behind(kernel, key);
    size_t key_bytes = 16 + 8 * (turn % 3);

    if (kernel->stitch != NULL && kernel->stitch->set_keys != NULL)
        CALL(kernel->stitch->set_keys, (uintptr_t)key, (uintptr_t)buffer, key_bytes);
    CALL(kernel->aes->expand_key, (uintptr_t)key, (uintptr_t)buffer, key_bytes);
    CALL(kernel->ghash->set_key, (uintptr_t)hash_key, (uintptr_t)buffer);
    if (bytes > hash_key->max_input_bytes)
        CALL(kernel->ghash->extend, (uintptr_t)hash_key, bytes);
}

static void call_operation(const struct kernel *kernel, const struct operation *operation,
                           struct aes_key *key, size_t bytes, size_t turn)
{
    routine_fn *routine = own_routine(kernel, operation);
    union any_state state = {.ocb.blocks_done = OCB_STEPS * (uint32_t)turn};
    uintptr_t text = (uintptr_t)buffer;

    if (routine == NULL)
        return;
    state.chain.bytes[BLOCK_BYTES - 1] = (uint8_t)(bytes * turn);
    bytes = round_up(bytes, operation->length_unit);
    if (bytes < OCB_STEPS * BLOCK_BYTES)
        state.ocb.blocks_done += turn % 2; /* which has a routine of its own */
    if (key->is_inverted != needs_inverted_key(operation))
        CALL(kernel->aes->invert_key, (uintptr_t)key);
    if (operation->owner == OF_GHASH_PART)
        CALL(routine, (uintptr_t)hash_key_behind(kernel, key), (uintptr_t)&state, text, bytes);
    else
        CALL(routine, (uintptr_t)key, (uintptr_t)&state, text, text, bytes);
    if (operation->owner == OF_STITCH)
        CALL(kernel->stitch->tag, (uintptr_t)key, (uintptr_t)&state, text);
}

static void call_each_routine(struct keys *keys, size_t bytes, size_t turn)
{
    set_keys(keys->kernel, aes_key(keys), round_up(bytes, BLOCK_BYTES), turn);
    for (const struct operation *row = operations; row < operations + OPERATION_ROWS; row++)
        call_operation(keys->kernel, row, aes_key(keys), bytes, turn);
}

static void start_checking(void)
{
    keeps_registers = unwinds = true;
    breakpoints_set_in_module(unwind_from);
}

static void check_kernel(const struct kernel_case *each)
{
    struct host host;

    if (!brings_new_part(each))
        return;
    host_start_case(&host, each);

    struct keys *keys = new_keys(host_kernel(&host), WITH_HASH_KEY);

    start_checking();
    for (size_t bytes = 1; bytes <= MAX_BYTES; bytes += 1 + bytes / 32)
        for (size_t turn = 0; turn < 6; turn++)
            call_each_routine(keys, bytes, turn);

    struct coverage coverage = breakpoints_coverage();

    tap_ok(keeps_registers, "%s keeps its caller's registers", each->label);
    if (coverage.total != 0)
        tap_ok(unwinds && is_thorough(coverage),
               "%s unwinds from each instruction that ran, %zu of %zu", each->label,
               coverage.visited, coverage.total);
    breakpoints_note_gaps();
    breakpoints_remove();
    free(keys);
    host_stop(&host);
}

static void call_planted(routine_fn *routine)
{
    start_checking();
    breakpoints_set_in("planted", planted_start, planted_end);
    CALL(routine, 0);
    breakpoints_remove();
}

int main(void)
{
    learn_whether_cpu_tracks_upper_halves();
    for_each_kernel(check_kernel);
    call_planted(clobbers_rbx);
    tap_ok(!keeps_registers, "planted: a clobbered register is found");
    call_planted(hides_push);
    tap_ok(keeps_registers && !unwinds, "planted: a push without unwind data is found");
    call_planted(hides_save);
    tap_ok(keeps_registers && !unwinds, "planted: a saved register without unwind data is found");
    if (cpu_tracks_upper_halves) {
        call_planted(dirties_ymm);
        tap_ok(!keeps_registers, "planted: a missing vzeroupper is found");
    } else {
        tap_skip("this CPU does not say whether the upper vector halves are clean");
    }
    return tap_done();
}
