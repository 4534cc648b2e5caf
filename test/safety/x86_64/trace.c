/*
 * Single-steps the module under different secrets, and requires the same instructions, memory
 * addresses and divisions. This is for the C code: the build's secrecy check proves the generated
 * routines. A step costs microseconds, so it takes short messages on two kernels.
 */
#include "decode.h"
#include "plant.h"
#include "trap.h"
#include "twins.h"
#include "workload.h"

enum { TRAP_FLAG = 1 << 8, CACHED_INSTRUCTIONS = 4096 };

static const char STEP[] = "instruction", ADDRESS[] = "the address used by instruction",
                  DIVISION[] = "an operand of the division at";

static struct host host;
static size_t first_job, end_of_jobs;
static volatile bool is_tracing;
static const uint8_t *module_base;

/* In the module, an instruction is noted by the address that objdump gives it. */
static void observe(const char *what, const struct instruction *instruction, uint64_t value)
{
    twins_observe(what, (uintptr_t)instruction->code - (uintptr_t)module_base, value);
}

static uint64_t general_register(const mcontext_t *stopped, ZydisRegister name)
{
    static const int saved_as[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                   REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                   REG_R12, REG_R13, REG_R14, REG_R15};
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

    if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64)
        return 0;
    return (uint64_t)stopped->gregs[saved_as[whole - ZYDIS_REGISTER_RAX]];
}

/* These take addresses or masks from vector registers. No kernel needs one. */
static bool is_beyond_this_check(const struct instruction *instruction)
{
    switch (instruction->facts.mnemonic) {
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
    case ZYDIS_MNEMONIC_XLAT:
        return true;
    default:
        for (size_t i = 0; i < instruction->facts.operand_count; i++)
            if (instruction->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                instruction->operands[i].mem.type == ZYDIS_MEMOP_TYPE_VSIB)
                return true;
        return false;
    }
}

static void observe_operand(const mcontext_t *stopped, const struct instruction *instruction,
                            const ZydisDecodedOperand *operand)
{
    ZydisMnemonic mnemonic = instruction->facts.mnemonic;

    /* LEA is arithmetic. The displacement is left out, since it is part of the instruction. */
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type == ZYDIS_MEMOP_TYPE_MEM)
        observe(ADDRESS, instruction,
                general_register(stopped, operand->mem.base) +
                    general_register(stopped, operand->mem.index) * operand->mem.scale);
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
        return;
    if (mnemonic == ZYDIS_MNEMONIC_DIV || mnemonic == ZYDIS_MNEMONIC_IDIV)
        observe(DIVISION, instruction, general_register(stopped, operand->reg.value));
}

static void observe_step(mcontext_t *stopped)
{
    static struct instruction cache[CACHED_INSTRUCTIONS];
    const uint8_t *code = next_instruction(stopped);
    struct instruction *instruction = &cache[(uintptr_t)code % CACHED_INSTRUCTIONS];

    if (!is_tracing) {
        stopped->gregs[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    stopped->gregs[REG_EFL] |= TRAP_FLAG;
    if (instruction->code != code)
        decode(instruction, code);
    if (is_beyond_this_check(instruction))
        tap_bail_out("cannot follow %s", ZydisMnemonicGetString(instruction->facts.mnemonic));
    observe(STEP, instruction, 0);
    /* Padding names registers that it does not use. */
    if (instruction->facts.mnemonic != ZYDIS_MNEMONIC_NOP)
        for (size_t i = 0; i < instruction->facts.operand_count; i++)
            observe_operand(stopped, instruction, &instruction->operands[i]);
}

static void start_tracing(void)
{
    is_tracing = true;
    TRAP();
}

static void stop_tracing(void)
{
    is_tracing = false;
}

static void run_traced(void)
{
    on_trap(observe_step);
    for (size_t number = first_job; number < end_of_jobs; number++)
        (void)workload_run_job(&host, number, &(struct watcher){start_tracing, stop_tracing});
}

static const char *difference_in_traces(size_t first, size_t end)
{
    first_job = first;
    end_of_jobs = end;

    const char *difference = twins_difference(run_traced);

    host_stop(&host);
    return difference;
}

/* The fastest kernel leaves little but the modes to trace. The portable one adds the fall-backs. */
static void check_kernel(const struct kernel_case *each)
{
    size_t jobs = workload_jobs(WORKLOAD_BRIEF);

    if (!shows_most_c(each))
        return;
    host_start_case(&host, each);
    tap_ok(difference_in_traces(0, each->kernel.aes->needs != 0 ? jobs : MODES) == NULL,
           "%s takes the same steps under every secret", each->label);
}

static volatile uint64_t quotient;

static void divide_by_key(const struct ctr_call *call)
{
    quotient = *(const volatile unaligned_u64 *)some_round_key(call) / call->bytes;
}

static void check_fault(const char *name, fault_fn *fault, const char *difference)
{
    host_start_faulty(&host, fault);
    tap_ok(difference_in_traces(MODE_CTR, MODE_CTR + 1) == difference, "planted: %s is found",
           name);
}

int main(void)
{
    module_base = module_start();
    for_each_kernel(check_kernel);
    check_fault("a branch on the key", branch_on_key, STEP);
    check_fault("an index by the key", index_by_key, ADDRESS);
    check_fault("a division of the key", divide_by_key, DIVISION);
    return tap_done();
}
