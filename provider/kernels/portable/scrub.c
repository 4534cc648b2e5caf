#include "scrub.h"

#include "secret.h"

/* The compiler can clear registers itself, but clang only since 15, and slowly on x86-64. */
#if defined(__x86_64__)

#ifdef __AVX512F__
#define CLEAR_UPPER_BANK                                                                           \
    ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31; vpxord %%zmm\\n, %%zmm\\n, "          \
    "%%zmm\\n; .endr;"
#else
#define CLEAR_UPPER_BANK ""
#endif
#ifdef __AVX__
#define CLEAR_VECTORS CLEAR_UPPER_BANK "vzeroall;"
#else
#define CLEAR_VECTORS                                                                              \
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; pxor %%xmm\\n, %%xmm\\n; .endr;"
#endif
/* Also the word below the return address, which alignment keeps out of clear_stack's array. */
#define CLEAR_REGISTERS                                                                            \
    CLEAR_VECTORS ".irp r,eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d; xorl %%\\r, %%\\r; .endr;"        \
                  "movq %%rax, -8(%%rsp)"

#elif defined(__aarch64__)

/* The low halves of v8 to v15 belong to the caller. */
#define CLEAR_REGISTERS                                                                            \
    ".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"                     \
    "movi v\\n\\().2d, #0\n.endr\n"                                                                \
    ".irp n,8,9,10,11,12,13,14,15\nfmov d\\n, d\\n\n.endr\n"                                       \
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17" PLATFORM_REGISTER "\n"                    \
    "mov x\\n, #0\n.endr"
#ifdef __ANDROID__
#define PLATFORM_REGISTER ""
#else
#define PLATFORM_REGISTER ",18"
#endif

#elif defined(__arm__)
/* Only the floating-point registers that the compiler may use. d8 to d15 belong to the caller. */
#ifdef __ARM_NEON
#define UPPER_VECTORS ",16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#else
#define UPPER_VECTORS ""
#endif
#ifdef __ARM_FP
#define CLEAR_VECTORS ".irp n,0,1,2,3,4,5,6,7" UPPER_VECTORS "\nvmov d\\n, r0, r0\n.endr"
#else
#define CLEAR_VECTORS ""
#endif
#define CLEAR_REGISTERS "movs r0, #0\n.irp n,1,2,3,12\nmov r\\n, r0\n.endr\n" CLEAR_VECTORS

#elif defined(__powerpc64__)

/* f14 to f31 belong to the caller. They are the first halves of VSX's registers 14 to 31. */
#if defined(__VSX__)
#define CLEAR_VECTORS                                                                              \
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13\nxxlxor \\n, \\n, \\n\n.endr\n"                        \
    ".irp n,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"                               \
    "xxpermdi \\n, \\n, 0, 0\n.endr\n"
#else
#define CLEAR_VECTORS                                                                              \
    "std 0, -8(1)\n.irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13\nlfd \\n, -8(1)\n.endr\n"
#endif
#ifdef __ALTIVEC__
#define CLEAR_ALTIVEC                                                                              \
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19\nvxor \\n, \\n, \\n\n.endr\n"
#else
#define CLEAR_ALTIVEC ""
#endif
#define CLEAR_REGISTERS                                                                            \
    ".irp n,0,3,4,5,6,7,8,9,10,11,12\nli \\n, 0\n.endr\nmtxer 0\nmtcrf 0xc7, 0\n" CLEAR_VECTORS    \
        CLEAR_ALTIVEC

#elif defined(__s390x__)

#ifdef __VX__
#define CLEAR_VECTORS                                                                              \
    ".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"                     \
    "vzero %%v\\n\n.endr\n"                                                                        \
    ".irp n,8,9,10,11,12,13,14,15\nvleig %%v\\n, 0, 1\n.endr\n"
#else
#define CLEAR_VECTORS ".irp n,0,1,2,3,4,5,6,7\nlzdr %%f\\n\n.endr\n"
#endif
#define CLEAR_REGISTERS CLEAR_VECTORS ".irp n,0,1,2,3,4,5\nlghi %%r\\n, 0\n.endr"

#endif

#ifdef CLEAR_REGISTERS
/* Needs no list of clobbers: nothing is live in a function of its own, reached by a pointer. */
__attribute__((noinline)) static void clear_registers(void)
{
    __asm__ volatile(CLEAR_REGISTERS : : : "cc", "memory");
}
#elif __has_attribute(zero_call_used_regs)
__attribute__((noinline, zero_call_used_regs("all"))) static void clear_registers(void)
{
    __asm__ volatile("" : : : "memory");
}
#else
#error "clearing this CPU's registers takes gcc 11, clang 15 or later"
#endif

/* The pointer makes the compiler assume the whole calling convention, whatever it can see. */
static void (*const volatile clear_registers_opaquely)(void) = clear_registers;

/* A canary, a sanitizer's padding or a block's alignment would leave a gap at the frame's top. */
__attribute__((noinline, no_stack_protector, no_sanitize_address)) static void
clear_stack(size_t bytes)
{
    block_vector dead_frames[SCRUB_MAX_BYTES / BLOCK_BYTES];
    size_t blocks = (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES;

    secret_wipe(dead_frames + SCRUB_MAX_BYTES / BLOCK_BYTES - blocks, blocks * BLOCK_BYTES);
}

void scrub(size_t stack_bytes)
{
#ifndef __OPTIMIZE__
    stack_bytes = SCRUB_MAX_BYTES;
#endif
#if defined(__aarch64__) || defined(__arm__)
    /* A kernel's routine may save its caller's vectors too, and from a deeper frame. */
    if (stack_bytes != 0)
        stack_bytes += 256;
#endif
    if (stack_bytes < SCRUB_MIN_BYTES)
        stack_bytes = SCRUB_MIN_BYTES;
#ifdef __powerpc64__
    /* Each frame has a header of up to 112 bytes, and a kernel may save 26 of its caller's
     * registers. */
    stack_bytes += 1024;
#endif
    clear_registers_opaquely();
    clear_stack(stack_bytes < SCRUB_MAX_BYTES ? stack_bytes : SCRUB_MAX_BYTES);
}

void scrubbed_copy(void *to, const volatile void *from, size_t bytes)
{
    volatile uint8_t *target = to;
    const volatile uint8_t *source = from;

    for (size_t i = 0; i < bytes; i++)
        target[i] = source[i];
    clear_registers_opaquely();
}
