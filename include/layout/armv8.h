/* Keys of the AArch64 hardware kernel. */
#ifndef FASTAES_LAYOUT_ARMV8_H
#define FASTAES_LAYOUT_ARMV8_H

#include "layout/keys.h"

struct armv8_key {
    struct aes_key header;
    block final_keys[2]; /* repeated here, so that they have one address for every key size */
    block round_keys[15];
};

/* A power of H, with its halves in both orders: PMULL pairs a half only with the same half. */
struct pmull_power {
    block high_first;
    block low_first;
};

/* The halves of two successive powers, the greater first. */
struct pmull_pair {
    block highs;
    block lows;
    block folded; /* highs ^ lows, for Karatsuba */
};

/* What one chunk of eight blocks is multiplied by. */
struct pmull_group {
    struct pmull_pair pairs[4]; /* group g holds H^(8g + 7) down to H^(8g) */
    struct pmull_power next;    /* H^(8g + 8) */
};

enum { PMULL_GROUPS = 4 };

/* Filled from the top, as far as the longest message so far has needed. */
struct pmull_key {
    struct hash_key header;
    struct pmull_power powers[8]; /* H^1 up to H^8 */
    struct pmull_group groups[PMULL_GROUPS];
};

#endif
