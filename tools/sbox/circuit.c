#include "circuit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REGISTERS = 16, UNITS = 4, LATENCY = 2, NEVER = MAX_WIRES + 1 };

static const char *const symbols[OPS] = {"^", "&", "|", "&~"};

static bool parse_wire(uint8_t *wire, const char *name)
{
    long number = strtol(name + 1, NULL, 10);

    number += name[0] == 'x' ? 0 : name[0] == 'y' ? FIRST_OUTPUT : FIRST_TEMPORARY;
    *wire = (uint8_t)number;
    return number >= 0 && number < MAX_WIRES;
}

bool circuit_read(struct circuit *circuit)
{
    char line[256];
    char words[4][8];

    for (circuit->count = 0; fgets(line, sizeof line, stdin) != NULL;) {
        struct gate gate = {0};

        if (line[0] == '#')
            continue;
        if (sscanf(line, "%7s = %7s %7s %7s", words[0], words[1], words[2], words[3]) != 4)
            return false;
        while (gate.op < OPS && strcmp(words[2], symbols[gate.op]) != 0)
            gate.op++;
        if (gate.op == OPS || !parse_wire(&gate.result, words[0]) ||
            !parse_wire(&gate.x, words[1]) || !parse_wire(&gate.y, words[3]) ||
            circuit->count == MAX_WIRES - FIRST_TEMPORARY)
            return false;
        circuit->gates[circuit->count++] = gate;
    }
    return circuit->count > 0;
}

void circuit_print(const struct circuit *circuit)
{
    char names[MAX_WIRES][16] = {{0}};
    int temporaries = 0;

    for (int wire = 0; wire < FIRST_TEMPORARY; wire++)
        (void)snprintf(names[wire], sizeof *names, "%c%d", wire < BITS ? 'x' : 'y', wire % BITS);
    for (int i = 0; i < circuit->count; i++) {
        struct gate gate = circuit->gates[i];

        if (!is_output(gate.result))
            (void)snprintf(names[gate.result], sizeof *names, "t%d", ++temporaries);
        printf("%s = %s %s %s\n", names[gate.result], names[gate.x], symbols[gate.op],
               names[gate.y]);
    }
}

/* When each wire is first used, and when the operands of each gate are used again. */
struct uses {
    int next[MAX_WIRES];
    int after[MAX_WIRES][2];
};

static void find_uses(struct uses *uses, const struct circuit *circuit)
{
    for (int wire = 0; wire < MAX_WIRES; wire++)
        uses->next[wire] = is_output(wire) ? circuit->count : NEVER;
    for (int i = circuit->count - 1; i >= 0; i--) {
        struct gate gate = circuit->gates[i];

        uses->after[i][0] = uses->next[gate.x];
        uses->after[i][1] = uses->next[gate.y];
        uses->next[gate.x] = uses->next[gate.y] = i;
    }
}

int circuit_sse_instructions(const struct circuit *circuit)
{
    struct uses uses;
    int held[REGISTERS + 1] = {0, 1, 2, 3, 4, 5, 6, 7};
    int holding = BITS;
    int latest_use[MAX_WIRES];
    bool overwrites[MAX_WIRES] = {false};
    int instructions = 2 * circuit->count;

    find_uses(&uses, circuit);
    memset(latest_use, -1, sizeof latest_use);
    for (int i = 0; i < circuit->count; i++) {
        struct gate gate = circuit->gates[i];

        uses.next[gate.x] = uses.after[i][0];
        uses.next[gate.y] = uses.after[i][1];
        latest_use[gate.x] = gate.op == AND_NOT ? -1 : i; /* PANDN overwrites y */
        latest_use[gate.y] = i;

        /* Wires leave their registers when they are dead or, to make room, needed last. */
        for (;;) {
            int last = 0;

            for (int r = 1; r < holding; r++)
                last = uses.next[held[r]] > uses.next[held[last]] ? r : last;

            int wire = held[last];

            if (holding == 0 || (uses.next[wire] != NEVER && holding < REGISTERS))
                break;
            instructions += uses.next[wire] != NEVER;
            if (latest_use[wire] >= 0 && !overwrites[latest_use[wire]]) {
                overwrites[latest_use[wire]] = true; /* so that gate needs no copy */
                instructions--;
            }
            held[last] = held[--holding];
        }
        held[holding++] = gate.result;
    }
    return instructions;
}

double circuit_cycles(const struct circuit *circuit)
{
    int ready[MAX_WIRES] = {0};
    uint8_t busy_units[LATENCY * MAX_WIRES] = {0};
    int total = 0;
    int latest = 0;

    for (int i = 0; i < circuit->count; i++) {
        struct gate gate = circuit->gates[i];
        int cycle = ready[gate.x] > ready[gate.y] ? ready[gate.x] : ready[gate.y];

        while (busy_units[cycle] == UNITS)
            cycle++;
        busy_units[cycle]++;
        ready[gate.result] = cycle + LATENCY;
    }
    for (int wire = FIRST_OUTPUT; wire < FIRST_TEMPORARY; wire++) {
        total += ready[wire];
        latest = ready[wire] > latest ? ready[wire] : latest;
    }
    return ((double)total / BITS + latest) / 2;
}

/* The wires that are in registers, and those that are in memory. */
struct residency {
    struct uses uses;
    uint8_t held[REGISTERS];
    int holding;
    bool is_stored[MAX_WIRES];
    int transfers;
};

static bool is_held(const struct residency *state, uint8_t wire)
{
    return memchr(state->held, wire, (size_t)state->holding) != NULL;
}

/* Once all registers are taken, the wire replaces the one that is needed last. */
static void hold(struct residency *state, uint8_t wire)
{
    const int *next = state->uses.next;
    uint8_t *last = state->held;

    if (state->holding < REGISTERS) {
        state->held[state->holding++] = wire;
        return;
    }
    for (uint8_t *held = state->held; held < state->held + REGISTERS; held++)
        last = next[*held] > next[*last] ? held : last;
    if (next[*last] != NEVER && !state->is_stored[*last]) {
        state->is_stored[*last] = true;
        state->transfers++;
    }
    *last = wire;
}

static void fetch(struct residency *state, uint8_t wire)
{
    if (!is_held(state, wire)) {
        hold(state, wire);
        state->transfers++;
    }
}

double circuit_arm_cost(const struct circuit *circuit)
{
    struct residency state = {.held = {0, 1, 2, 3, 4, 5, 6, 7}, .holding = BITS};
    int waits = 0;

    find_uses(&state.uses, circuit);
    for (int i = 0; i < circuit->count; i++) {
        struct gate gate = circuit->gates[i];

        fetch(&state, gate.x);
        fetch(&state, gate.y);
        state.uses.next[gate.x] = state.uses.after[i][0];
        state.uses.next[gate.y] = state.uses.after[i][1];
        hold(&state, gate.result);
        waits += i > 0 && feeds(circuit->gates[i - 1], gate);
    }
    for (int wire = FIRST_OUTPUT; wire < FIRST_TEMPORARY; wire++)
        state.transfers += !is_held(&state, (uint8_t)wire);
    return circuit->count + 1.8 * state.transfers + 0.25 * waits;
}
