/* Circuits of eight inputs and eight outputs, as refine.c searches through them. */
#ifndef FASTAES_SBOX_CIRCUIT_H
#define FASTAES_SBOX_CIRCUIT_H

#include <stdbool.h>
#include <stdint.h>

/* Wires 0 to 7 are the inputs, and 8 to 15 the outputs. */
enum { BITS = 8, FIRST_OUTPUT = BITS, FIRST_TEMPORARY = 2 * BITS, MAX_WIRES = 192 };

enum op { XOR, AND, OR, AND_NOT, OPS };

struct gate {
    uint8_t op, result, x, y;
};

/* The gates are in the order in which they will run. */
struct circuit {
    int count;
    struct gate gates[MAX_WIRES];
};

static inline bool is_output(int wire)
{
    return wire >= FIRST_OUTPUT && wire < FIRST_TEMPORARY;
}

static inline bool feeds(struct gate source, struct gate user)
{
    return user.x == source.result || user.y == source.result;
}

/* In the format of Perlasm::Circuit, on the standard streams. */
bool circuit_read(struct circuit *circuit);
void circuit_print(const struct circuit *circuit);

/* With two operands and 16 registers, as Perlasm::Circuit::Compile would count them. */
int circuit_sse_instructions(const struct circuit *circuit);

/* Between the mean and the longest wait for an output, on four units with a latency of two. */
double circuit_cycles(const struct circuit *circuit);

/*
 * On 32-bit Arm: three operands and 16 registers, and most spills need an instruction for their
 * address. It adds a little for each gate that waits for the one before, as those cores do.
 */
double circuit_arm_cost(const struct circuit *circuit);

#endif
