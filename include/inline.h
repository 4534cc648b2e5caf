/* For a function that is fast only once its constant arguments are folded in. */
#ifndef FASTAES_INLINE_H
#define FASTAES_INLINE_H

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

/* For the general case beside a usual one, which then has no registers to save. */
#define OUT_OF_LINE __attribute__((noinline)) static

/* Lays out the code so that the usual case takes no jump. */
#define RARELY(condition) __builtin_expect((condition), 0)

#endif
