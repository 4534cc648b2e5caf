/* Keys of the kernels that use the CPU's AES and carry-less instructions. */
#ifndef FASTAES_LAYOUT_HARDWARE_H
#define FASTAES_LAYOUT_HARDWARE_H

#include "layout/states.h"

struct hardware_aes_key {
    struct aes_key header;
    block round_keys[15]; /* a shorter schedule repeats its last keys at the end */
};

enum { CARRYLESS_VECTOR_POWERS = 8 };

/*
 * A new key has H^4 down to H^0, and gets the rest with its first long message. G is H to the power
 * of a vector's blocks: the factor between one vector and the next.
 */
struct carryless_key {
    struct hash_key header;
    block low_powers[5];                          /* H^4 down to H^0 */
    block vector_powers[CARRYLESS_VECTOR_POWERS]; /* G^8 down to G^1 */
};

struct hardware_gcm_key {
    struct hardware_aes_key aes;
    struct carryless_key hash;
};

/* The same two for vectors of four blocks, which need more powers of H. */
struct wide_carryless_key {
    struct hash_key header;
    block low_powers[9]; /* H^8 down to H^0 */
    block vector_powers[CARRYLESS_VECTOR_POWERS];
};

struct wide_hardware_gcm_key {
    struct hardware_aes_key aes;
    struct wide_carryless_key hash;
};

#endif
