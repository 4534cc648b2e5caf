/*
 * Arm promises that an instruction's time is independent of its data only while the DIT bit is set.
 * The statement DATA_INDEPENDENT_TIMING() sets it, where the CPU has it, until the end of the
 * enclosing block. The caller then gets back the bit that it had. Other CPUs have no such switch.
 *
 * evp/algorithm.h does that at each entry that can bring a key or data. Setting the bit is slow, so
 * the calls that bring only an IV or a parameter leave it to the few functions that then need it.
 */
#ifndef FASTAES_KERNELS_TIMING_MODE_H
#define FASTAES_KERNELS_TIMING_MODE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* AArch64 only. The first returns nonzero if the bit was set already. */
uint64_t fastaes_dit_set(void);
void fastaes_dit_clear(void);

#if defined(__AARCH64EL__) && defined(__LP64__)

/* Written by cpu_detect(), which precedes any use of a kernel. */
extern __attribute__((visibility("hidden"))) atomic_bool cpu_has_dit;

/* Returns whether it changed the bit. */
static inline bool timing_mode_enter(void)
{
    return atomic_load_explicit(&cpu_has_dit, memory_order_relaxed) && fastaes_dit_set() == 0;
}

static inline void timing_mode_leave(const bool *was_changed)
{
    if (*was_changed)
        fastaes_dit_clear();
}

#define DATA_INDEPENDENT_TIMING()                                                                  \
    __attribute__((cleanup(timing_mode_leave), unused)) const bool changed_dit = timing_mode_enter()

#else
#define DATA_INDEPENDENT_TIMING() (void)0
#endif

#endif
