/*
 * C cannot say where the compiler keeps a secret, so C code cleans up afterwards: an entry point
 * calls one SCRUBBED function that does all the work, and then scrub(). One scrub at each
 * of OpenSSL's calls would be simpler, but most calls run only assembly, which wipes after itself,
 * and it would nearly double the time of a short one.
 */
#ifndef FASTAES_SCRUB_H
#define FASTAES_SCRUB_H

#include "block.h"

/*
 * Keeps a function's frame below its caller's, where scrub() reaches. Such a function must not
 * return a bool: that fills one byte of a register, and its caller would keep the other bytes too.
 */
#if __has_attribute(noclone)
/* A clone may take a block by value, which its caller then copies to its own frame. */
#define SCRUBBED __attribute__((noinline, noclone))
#else
#define SCRUBBED __attribute__((noinline))
#endif

/* The least covers a small function, which a compiler may always make spill a word or two. */
enum { SCRUB_MIN_BYTES = 160 };

/* On POWER, scrub() takes this much stack whatever it is asked for, so it is kept small. */
#ifdef __OPTIMIZE__
enum { SCRUB_MAX_BYTES = 3072 };
#else
enum { SCRUB_MAX_BYTES = 3840 };
#endif

/*
 * Zeros the registers that a call may change, and `stack_bytes` of the stack below the caller: at
 * least the deepest chain of frames (see -fstack-usage), plus 128 for the red zone of x86-64.
 */
void scrub(size_t stack_bytes);

/*
 * A faster way for a function that calls no other and has no array: mark it SCRUBBED_LEAF, and
 * follow it with scrub_after_leaf(). Where the compiler can, it clears just the registers that the
 * function used. Such a frame lies within the 128 bytes below its caller's.
 */
#if (defined(__x86_64__) || defined(__aarch64__)) && defined(__OPTIMIZE__) &&                      \
    __has_attribute(zero_call_used_regs)
#define SCRUBBED_LEAF SCRUBBED __attribute__((flatten, zero_call_used_regs("used")))
#ifdef __aarch64__
#define scrub_after_leaf()                                                                         \
    __asm__ volatile(".irp n,1,2,3,4,5,6,7,8; stp xzr, xzr, [sp, -16*\\n]; .endr" : : : "memory")
#else
#define scrub_after_leaf()                                                                         \
    __asm__ volatile(".irp n,1,2,3,4,5,6,7,8; movups %0, -16*\\n(%%rsp); .endr"                    \
                     :                                                                             \
                     : "x"((block_vector){0, 0})                                                   \
                     : "memory")
#endif
#else
#define SCRUBBED_LEAF SCRUBBED
#define scrub_after_leaf() scrub(0)
#endif

/* Any alignment and length. Leaves not even the last byte in a register. */
void scrubbed_copy(void *to, const volatile void *from, size_t bytes);

#endif
