/* Keys of the vector-permute and bitsliced kernels. */
#ifndef FASTAES_LAYOUT_SOFTWARE_AES_H
#define FASTAES_LAYOUT_SOFTWARE_AES_H

#include "layout/keys.h"

enum { MAX_INNER_ROUNDS = 13, VPERM_VECTORS = 4, BITSLICED_VECTORS = 8 };

/* One round of vperm, whose state has missed every ShiftRows so far. */
struct vperm_round {
    block key;
    block from_below; /* the shuffles that rotate that state's columns */
    block from_above;
};

/* The first long message appends the bitsliced keys: eight vectors for each inner round. */
struct software_aes_key {
    _Alignas(64) struct aes_key header;
    PUBLIC uint64_t inner_rounds; /* all but the last */
    block last_key;               /* with the S-box's constant added */
    block missed_shifts;          /* every round's ShiftRows in one shuffle */
    block schedule[15];           /* as in FIPS 197 */
    struct vperm_round rounds[MAX_INNER_ROUNDS];
};

#endif
