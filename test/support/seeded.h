/* Repeatable random numbers (SplitMix64). The state is its own seed. */
#ifndef FASTAES_TEST_SEEDED_H
#define FASTAES_TEST_SEEDED_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t seeded_next(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

static inline size_t seeded_below(uint64_t *state, size_t limit)
{
    return (size_t)(seeded_next(state) % limit);
}

static inline void seeded_fill(uint64_t *state, uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)seeded_next(state);
}

#endif
