/*
 * Improves a circuit by simulated annealing, without changing what it computes. A step either
 * moves a gate, or makes it afresh from earlier wires with at most one new gate. The new version
 * need agree with the old only on the inputs where the outputs can tell.
 *
 * usage: refine SEED STEPS HEAT INSTRUCTION_WEIGHT CYCLE_WEIGHT <circuit >better
 *        refine SEED STEPS HEAT <circuit >better            for circuit_arm_cost instead
 * A gate weighs 1. The temperature falls from HEAT to a third of it.
 */
#include "circuit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A wire's value on each of the 256 inputs. */
enum { TABLE_WORDS = 4 };
typedef struct {
    uint64_t words[TABLE_WORDS];
} table;

/* A function that is wanted only on the inputs in `care`. */
struct wish {
    table value, care;
};

static uint64_t random_state;

static int random_below(int bound)
{
    random_state = random_state * UINT64_C(6364136223846793005) + 1;
    return (int)((random_state >> 32) * (uint64_t)bound >> 32);
}

static uint64_t apply_to_words(int op, uint64_t x, uint64_t y)
{
    return op == XOR ? x ^ y : op == AND ? x & y : op == OR ? x | y : x & ~y;
}

static table apply(int op, table x, table y)
{
    for (int i = 0; i < TABLE_WORDS; i++)
        x.words[i] = apply_to_words(op, x.words[i], y.words[i]);
    return x;
}

static table complement(table x)
{
    for (int i = 0; i < TABLE_WORDS; i++)
        x.words[i] = ~x.words[i];
    return x;
}

static bool grants(const struct wish *wish, int op, const table *x, const table *y)
{
    for (int i = TABLE_WORDS - 1; i >= 0; i--)
        if ((apply_to_words(op, x->words[i], y->words[i]) ^ wish->value.words[i]) &
            wish->care.words[i])
            return false;
    return true;
}

static void simulate(table *wires, const struct circuit *circuit, int first)
{
    for (int i = first; i < circuit->count; i++) {
        struct gate gate = circuit->gates[i];

        wires[gate.result] = apply(gate.op, wires[gate.x], wires[gate.y]);
    }
}

/* Flips a gate's result to see on which inputs it matters. */
static struct wish wish_for(const table *wires, const struct circuit *circuit, int place)
{
    int wire = circuit->gates[place].result;
    struct wish wish = {.value = wires[wire]};
    table flipped[MAX_WIRES];

    memcpy(flipped, wires, sizeof flipped);
    flipped[wire] = complement(wires[wire]);
    simulate(flipped, circuit, place + 1);
    for (int output = FIRST_OUTPUT; output < FIRST_TEMPORARY; output++)
        wish.care = apply(OR, wish.care, apply(XOR, wires[output], flipped[output]));
    return wish;
}

/* The inputs, and then the results of the gates. */
static uint8_t nth_wire(const struct circuit *circuit, int n)
{
    return n < BITS ? (uint8_t)n : circuit->gates[n - BITS].result;
}

/* Sets `found` to a random one of the gates that grant the wish from wires before `place`. */
static bool find_gate(struct gate *found, const struct wish *wish, const table *wires,
                      const struct circuit *circuit, int place)
{
    int matches = 0;

    for (int i = 0; i < BITS + place; i++) {
        uint8_t x = nth_wire(circuit, i);

        for (int op = XOR; op < OPS; op++) {
            /* With the best possible y, does x stand a chance? */
            table ideal = op == AND_NOT ? complement(wish->value) : wish->value;

            if (op != XOR && !grants(wish, op, &wires[x], &ideal))
                continue;
            for (int j = 0; j < (op == AND_NOT ? BITS + place : i); j++) {
                uint8_t y = nth_wire(circuit, j);

                if (grants(wish, op, &wires[x], &wires[y]) && random_below(++matches) == 0)
                    *found = (struct gate){(uint8_t)op, found->result, x, y};
            }
        }
    }
    return matches > 0;
}

static void insert_gate(struct circuit *circuit, int place, struct gate gate)
{
    memmove(&circuit->gates[place + 1], &circuit->gates[place],
            (size_t)(circuit->count++ - place) * sizeof gate);
    circuit->gates[place] = gate;
}

static void remove_gate(struct circuit *circuit, int place)
{
    memmove(&circuit->gates[place], &circuit->gates[place + 1],
            (size_t)(--circuit->count - place) * sizeof(struct gate));
}

static void remove_unused_gates(struct circuit *circuit)
{
    bool is_used[MAX_WIRES] = {false};

    for (int i = circuit->count - 1; i >= 0; i--) {
        struct gate gate = circuit->gates[i];

        if (is_output(gate.result) || is_used[gate.result])
            is_used[gate.x] = is_used[gate.y] = true;
        else
            remove_gate(circuit, i);
    }
}

static uint8_t unused_wire(const struct circuit *circuit)
{
    bool is_taken[MAX_WIRES] = {false};
    uint8_t wire = FIRST_TEMPORARY;

    for (int i = 0; i < circuit->count; i++)
        is_taken[circuit->gates[i].result] = true;
    while (is_taken[wire])
        wire++;
    return wire;
}

/* Mostly a wire that the gate at `place` is made from, a few gates back. */
static uint8_t related_wire(const struct circuit *circuit, int place)
{
    uint8_t wire = circuit->gates[place].result;

    if (random_below(4) == 0)
        return nth_wire(circuit, random_below(BITS + place));
    for (int steps = 1 + random_below(3); steps > 0 && place >= 0; place--)
        if (circuit->gates[place].result == wire) {
            wire = random_below(2) ? circuit->gates[place].x : circuit->gates[place].y;
            steps--;
        }
    return wire;
}

/* Picks one operand and an operator, and searches for a new gate to be the other operand. */
static bool remake_with_helper(struct circuit *circuit, const table *wires, int place,
                               struct wish wish)
{
    struct gate *gate = &circuit->gates[place];
    struct gate helper = {.result = unused_wire(circuit)};
    uint8_t known = related_wire(circuit, place);
    uint8_t op = (uint8_t)random_below(OPS);
    bool is_first = random_below(2);
    table zeros = {{0}};
    table ones = complement(zeros);

    for (;; op = XOR) {
        table if_zero = is_first ? apply(op, wires[known], zeros) : apply(op, zeros, wires[known]);
        table if_one = is_first ? apply(op, wires[known], ones) : apply(op, ones, wires[known]);
        table decides = apply(XOR, if_zero, if_one);
        struct wish rest = {wish.value, apply(AND_NOT, wish.care, decides)};

        if (grants(&rest, XOR, &if_zero, &zeros)) {
            wish = (struct wish){apply(XOR, wish.value, if_zero), apply(AND, wish.care, decides)};
            break;
        }
    }
    if (!find_gate(&helper, &wish, wires, circuit, place))
        return false;
    *gate = is_first ? (struct gate){op, gate->result, known, helper.result}
                     : (struct gate){op, gate->result, helper.result, known};
    insert_gate(circuit, place, helper);
    return true;
}

/* Makes the users of the gate at `place` take an earlier wire that would do as well. */
static bool bypass_gate(struct circuit *circuit, const table *wires, int place,
                        const struct wish *wish)
{
    uint8_t old = circuit->gates[place].result;

    for (int n = 0; n < BITS + place && !is_output(old); n++) {
        uint8_t wire = nth_wire(circuit, n);

        if (!grants(wish, OR, &wires[wire], &wires[wire]))
            continue;
        for (struct gate *user = circuit->gates; user < circuit->gates + circuit->count; user++) {
            user->x = user->x == old ? wire : user->x;
            user->y = user->y == old ? wire : user->y;
        }
        return true;
    }
    return false;
}

static bool remake_gate(struct circuit *circuit)
{
    static table wires[MAX_WIRES];
    int place = random_below(circuit->count);

    if (wires[0].words[0] == 0)
        for (int input = 0; input < 256; input++)
            for (int bit = 0; bit < BITS; bit++)
                wires[bit].words[input / 64] |= (uint64_t)(input >> bit & 1) << input % 64;
    simulate(wires, circuit, 0);

    struct wish wish = wish_for(wires, circuit, place);
    bool needs_no_helper = random_below(3) == 0 || circuit->count >= MAX_WIRES - FIRST_TEMPORARY;

    if (!bypass_gate(circuit, wires, place, &wish) &&
        !(needs_no_helper ? find_gate(&circuit->gates[place], &wish, wires, circuit, place)
                          : remake_with_helper(circuit, wires, place, wish)))
        return false;
    remove_unused_gates(circuit);
    return true;
}

static void move_gate(struct circuit *circuit)
{
    int earliest = random_below(circuit->count);
    int latest = earliest;
    struct gate gate = circuit->gates[earliest];

    remove_gate(circuit, earliest);
    while (earliest > 0 && !feeds(circuit->gates[earliest - 1], gate))
        earliest--;
    while (latest < circuit->count && !feeds(gate, circuit->gates[latest]))
        latest++;
    insert_gate(circuit, earliest + random_below(latest - earliest + 1), gate);
}

struct weights {
    bool is_for_arm;
    double instruction, cycle;
};

static double cost_of(const struct circuit *circuit, struct weights weights)
{
    if (weights.is_for_arm)
        return circuit_arm_cost(circuit);
    return circuit->count + weights.cycle * circuit_cycles(circuit) +
           (weights.instruction > 0 ? weights.instruction * circuit_sse_instructions(circuit) : 0);
}

static struct circuit anneal(struct circuit current, long steps, double heat,
                             struct weights weights)
{
    struct circuit best = current;
    double cost = cost_of(&current, weights);
    double best_cost = cost;

    for (long step = 0; step < steps; step++) {
        struct circuit trial = current;

        if (random_below(3) != 0)
            move_gate(&trial);
        else if (!remake_gate(&trial))
            continue;

        double temperature = heat * (1 - 2.0 / 3 * (double)step / (double)steps);
        double trial_cost = cost_of(&trial, weights);

        if (random_below(1 << 30) >= exp((cost - trial_cost) / temperature) * (1 << 30))
            continue;
        current = trial;
        cost = trial_cost;
        if (cost < best_cost) {
            best = current;
            best_cost = cost;
        }
    }
    return best;
}

int main(int argc, char **argv)
{
    struct circuit circuit;
    struct weights weights = {.is_for_arm = argc == 4};

    if ((argc != 4 && argc != 6) || !circuit_read(&circuit)) {
        (void)fputs("usage: refine SEED STEPS HEAT [INSTRUCTION_WEIGHT CYCLE_WEIGHT] <circuit\n",
                    stderr);
        return EXIT_FAILURE;
    }
    if (!weights.is_for_arm)
        weights = (struct weights){false, strtod(argv[4], NULL), strtod(argv[5], NULL)};
    random_state = strtoull(argv[1], NULL, 10);
    circuit = anneal(circuit, strtol(argv[2], NULL, 10), strtod(argv[3], NULL), weights);
    if (weights.is_for_arm)
        printf("# %d gates, at a cost of %.1f\n", circuit.count, circuit_arm_cost(&circuit));
    else
        printf("# %d gates, about %d SSE instructions and %.1f cycles\n", circuit.count,
               circuit_sse_instructions(&circuit), circuit_cycles(&circuit));
    circuit_print(&circuit);
    return EXIT_SUCCESS;
}
