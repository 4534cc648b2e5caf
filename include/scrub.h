/*
 * C cannot say where the compiler keeps a secret, so C code cleans up afterwards: an entry point
 * calls one SCRUBBED function that does all the work, and then scrub().
 */
#ifndef FASTAES_SCRUB_H
#define FASTAES_SCRUB_H

#include <stddef.h>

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
enum { SCRUB_MIN_BYTES = 160, SCRUB_MAX_BYTES = 3840 };

/*
 * Zeros the registers that a call may change, and `stack_bytes` of the stack below the caller: at
 * least the deepest chain of frames (see -fstack-usage), plus 128 for the red zone of x86-64.
 */
void scrub(size_t stack_bytes);

/*
 * A faster scrub(0), after a function that calls no other and has no array. It is a pointer, so
 * that the compiler assumes the whole calling convention, whatever it can see.
 */
extern void (*const volatile scrub_after_leaf)(void);

/* Any alignment and length. Leaves not even the last byte in a register. */
void scrubbed_copy(void *to, const volatile void *from, size_t bytes);

#endif
