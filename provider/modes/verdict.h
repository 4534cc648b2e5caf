/* Checks on secrets, of which only the outcome becomes public. */
#ifndef FASTAES_MODES_VERDICT_H
#define FASTAES_MODES_VERDICT_H

#include "block.h"

#include <stdbool.h>

/* The only places where something derived from a secret turns public. */
int publish_verdict(uint64_t difference); /* whether it is 0 */
size_t publish_length(uint64_t length);   /* 0 to 16 */

#endif
