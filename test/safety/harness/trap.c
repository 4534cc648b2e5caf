#include "trap.h"

#include "tap.h"

#include <signal.h>

enum { HANDLER_STACK_BYTES = 256 * 1024 };

static void (*trap_handler)(mcontext_t *stopped);

static void visit_words(const char *bank, uint64_t *words, size_t count, word_visitor *visit)
{
    for (size_t i = 0; words != NULL && i < count; i++)
        visit(bank, i, &words[i]);
}

#ifdef __x86_64__

#include <cpuid.h>

/* Linux saves the registers with XSAVE, in the format that CPUID describes. */
enum component { XMM = 1, YMM_UPPER = 2, MASKS = 5, ZMM_UPPER = 6, ZMM_16_TO_31 = 7, COMPONENTS };
enum { XSAVE_LEAF = 13, XMM_AT = 160, MAGIC_AT = 464, IN_USE_AT = 512 };

static unsigned int component_at[COMPONENTS] = {[XMM] = XMM_AT};

static void learn_layout(void)
{
    unsigned int unused;

    for (unsigned int i = YMM_UPPER; i < COMPONENTS; i++)
        (void)__get_cpuid_count(XSAVE_LEAF, i, &unused, &component_at[i], &unused, &unused);
}

/* NULL if the CPU lacks these registers, or knows them to be zero. */
static uint64_t *saved_component(const mcontext_t *stopped, enum component component)
{
    uint8_t *area = (uint8_t *)stopped->fpregs;
    bool is_xsave = *(uint32_t *)(area + MAGIC_AT) == FP_XSTATE_MAGIC1;
    uint64_t in_use = is_xsave ? *(uint64_t *)(area + IN_USE_AT) : 1 << XMM;

    return in_use >> component & 1 ? (uint64_t *)(area + component_at[component]) : NULL;
}

const uint8_t *next_instruction(const mcontext_t *stopped)
{
    return (const uint8_t *)stopped->gregs[REG_RIP]; /* NOLINT(performance-no-int-to-ptr) */
}

void visit_scratch_registers(mcontext_t *stopped, word_visitor *visit)
{
    uint64_t *general = (uint64_t *)stopped->gregs;

    visit_words("r8-r11, word", general + REG_R8, 4, visit);
    visit_words("rdi and rsi, word", general + REG_RDI, 2, visit);
    visit_words("rdx, rax and rcx, word", general + REG_RDX, 3, visit);
    visit_words("xmm0-15, word", saved_component(stopped, XMM), 16 * 2, visit);
    visit_words("the tops of ymm0-15, word", saved_component(stopped, YMM_UPPER), 16 * 2, visit);
    visit_words("the tops of zmm0-15, word", saved_component(stopped, ZMM_UPPER), 16 * 4, visit);
    visit_words("zmm16-31, word", saved_component(stopped, ZMM_16_TO_31), 16 * 8, visit);
    visit_words("mask register", saved_component(stopped, MASKS), 8, visit);
}

#define SAVED_STACK_POINTER gregs[REG_RSP]
#define STEP_OVER_TRAP(stopped) ((void)0)

#elif defined(__arm__)

static void learn_layout(void)
{
}

/* The first record behind the context is NEON's: a word of header, and then d0 to d31. */
void visit_scratch_registers(mcontext_t *stopped, word_visitor *visit)
{
    ucontext_t *context = (void *)((uint8_t *)stopped - offsetof(ucontext_t, uc_mcontext));
    uint64_t *halves = (uint64_t *)context->uc_regspace + 1;
    unsigned long *general[] = {&stopped->arm_r0, &stopped->arm_r1, &stopped->arm_r2,
                                &stopped->arm_r3, &stopped->arm_ip};

    for (size_t i = 0; i < sizeof general / sizeof *general; i++) {
        uint64_t word = *general[i];

        visit("r0-r3 and r12, word", i, &word);
        *general[i] = (unsigned long)word;
    }
    visit_words("d0-d7, word", halves, 8, visit);
    visit_words("d16-d31, word", halves + 16, 16, visit);
}

enum { THUMB_STATE = 1 << 5 };

#define SAVED_STACK_POINTER arm_sp
#define STEP_OVER_TRAP(stopped) ((stopped)->arm_pc += (stopped)->arm_cpsr & THUMB_STATE ? 2 : 4)

#elif defined(__powerpc64__)

static void learn_layout(void)
{
}

enum { NEXT_INSTRUCTION = 32, CONDITIONS = 38, CALLERS_CONDITIONS = 0xfff000 };

/* The second halves of VSX's first 32 registers follow AltiVec's 32 and its two of status. */
void visit_scratch_registers(mcontext_t *stopped, word_visitor *visit)
{
    uint64_t *vectors = (uint64_t *)stopped->v_regs;
    uint64_t kept = stopped->gp_regs[CONDITIONS] & CALLERS_CONDITIONS;
    uint64_t conditions = stopped->gp_regs[CONDITIONS] ^ kept;

    visit("the condition register, word", 0, &conditions);
    stopped->gp_regs[CONDITIONS] = conditions | kept;
    visit_words("r0, word", stopped->gp_regs, 1, visit);
    visit_words("r3-r12, word", stopped->gp_regs + 3, 10, visit);
    visit_words("f0-f13, word", (uint64_t *)stopped->fp_regs, 14, visit);
    visit_words("v0-v19, word", vectors, 20 * 2, visit);
#ifdef __VSX__
    visit_words("the second halves of vs0-vs31, word", vectors + 34 * 2, 32, visit);
#endif
}

#define SAVED_STACK_POINTER gp_regs[1]
#define STEP_OVER_TRAP(stopped) ((stopped)->gp_regs[NEXT_INSTRUCTION] += 4)

#else

static void learn_layout(void)
{
}

void visit_scratch_registers(mcontext_t *stopped, word_visitor *visit)
{
    uint64_t *vectors = (uint64_t *)((struct fpsimd_context *)stopped->__reserved)->vregs;

    visit_words("x0-x18, word", (uint64_t *)stopped->regs, 19, visit);
    /* The low halves of v8 to v15 belong to the caller. */
    for (size_t i = 0; i < 32 * 2; i++)
        if (i / 16 != 1 || i % 2 != 0)
            visit("v0-v31, word", i, &vectors[i]);
}

#define SAVED_STACK_POINTER sp
#define STEP_OVER_TRAP(stopped) ((stopped)->pc += 4)

#endif

uint64_t *stack_pointer(const mcontext_t *stopped)
{
    return (uint64_t *)stopped->SAVED_STACK_POINTER; /* NOLINT(performance-no-int-to-ptr) */
}

static void enter_handler(int number, siginfo_t *details, void *context)
{
    mcontext_t *stopped = &((ucontext_t *)context)->uc_mcontext;

    (void)number, (void)details;
    STEP_OVER_TRAP(stopped);
    trap_handler(stopped);
}

void on_trap(void (*handler)(mcontext_t *stopped))
{
    static uint8_t handler_stack[HANDLER_STACK_BYTES];
    stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    struct sigaction action = {.sa_sigaction = enter_handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};

    learn_layout();
    trap_handler = handler;
    if (sigaltstack(&stack, NULL) != 0 || sigaction(SIGTRAP, &action, NULL) != 0)
        tap_bail_out("cannot catch SIGTRAP");
}
