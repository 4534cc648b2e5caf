/* Stops the program in a signal handler, where all its registers can be read and changed. */
#ifndef FASTAES_TEST_TRAP_H
#define FASTAES_TEST_TRAP_H

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define TRAP() __asm__ volatile("int3" : : : "memory")
#elif defined(__aarch64__)
#define TRAP() __asm__ volatile("brk #0" : : : "memory")
#elif defined(__arm__)
#define TRAP() __asm__ volatile("bkpt #0" : : : "memory")
#elif defined(__powerpc64__)
#define TRAP() __asm__ volatile("trap" : : : "memory")
#endif

/* The handler has a stack of its own, and leaves the program's as it is. */
void on_trap(void (*handler)(mcontext_t *stopped));

uint64_t *stack_pointer(const mcontext_t *stopped);

/* Shows each 64-bit word of the registers that a call may change. Zeros may be left out. */
typedef void word_visitor(const char *bank, size_t index, uint64_t *word);
void visit_scratch_registers(mcontext_t *stopped, word_visitor *visit);

#ifdef __x86_64__
const uint8_t *next_instruction(const mcontext_t *stopped);
#endif

#endif
