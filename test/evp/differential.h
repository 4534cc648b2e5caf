/* Makes the same calls on fastaes and on the default provider, and compares all that they show. */
#ifndef FASTAES_TEST_DIFFERENTIAL_H
#define FASTAES_TEST_DIFFERENTIAL_H

#include "modes.h"

#include <stdint.h>

/* Loads both providers. The environment chooses the kernel, as for any program. */
void differential_open(void);
void differential_close(void);

/* Any bytes are a script. A disagreement prints the calls that led to it as TAP notes. */
bool differential_run(const uint8_t *script, size_t bytes);

/* The same, on a script made from a seed. */
bool differential_run_seed(uint64_t seed);

/* How far the scripts have reached since differential_open. */
struct differential_tally {
    size_t calls, only_read, failures, tags_accepted, records_opened;
    size_t messages_opened[MODES];
};

struct differential_tally differential_tally(void);

#endif
