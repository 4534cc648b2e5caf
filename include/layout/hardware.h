/* Keys of the kernels that use the CPU's AES and carry-less instructions. */
#ifndef FASTAES_LAYOUT_HARDWARE_H
#define FASTAES_LAYOUT_HARDWARE_H

#include "layout/states.h"

struct hardware_aes_key {
    struct aes_key header;
    block round_keys[15]; /* a shorter schedule repeats its last keys at the end */
};

enum { CARRYLESS_GROUPS = 2, CARRYLESS_GROUP_POWERS = 8 };

/* What one chunk of eight vectors is multiplied by. G is H to the power of a vector's blocks. */
struct carryless_group {
    block powers[CARRYLESS_GROUP_POWERS]; /* group g holds G^(8g + 8) down to G^(8g + 1) */
    block folded[4]; /* the XORed halves of powers[i] and of powers[i + 4], for Karatsuba */
};

/* Filled only as far as the longest message so far has needed. */
struct carryless_key {
    struct hash_key header;
    block low_powers[8]; /* H^7 down to H^0. Only vectors of four blocks need those above H^4 */
    struct carryless_group groups[CARRYLESS_GROUPS];
};

struct hardware_gcm_key {
    struct hardware_aes_key aes;
    struct carryless_key hash;
};

#endif
