/* For a function that is fast only once its constant arguments are folded in. */
#ifndef FASTAES_INLINE_H
#define FASTAES_INLINE_H

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

#endif
