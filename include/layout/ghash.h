/* Keys of the software GHASH methods. Their generators in perlasm/ghash explain them. */
#ifndef FASTAES_LAYOUT_GHASH_H
#define FASTAES_LAYOUT_GHASH_H

#include "layout/keys.h"

/* A linear map of bytes: the image of each low nibble, and of each high one. */
struct byte_map {
    _Alignas(32) block low;
    block high;
};

/* Row r maps a byte to byte r of its product with one field element. */
struct multiplier {
    struct byte_map rows[16];
};

enum { SHUFFLE_POWERS = 4 };

/* Filled from the top, as far as the longest input so far has needed. */
struct shuffle_key {
    struct hash_key header;
    PUBLIC uint64_t power_count;
    block highest_power;
    struct multiplier powers[SHUFFLE_POWERS]; /* H, H^2, ... */
    struct byte_map diagonals[32]; /* of the matrix for H^streams. The first is only scratch */
};

struct masked_key {
    struct hash_key header;
    block multiples[128]; /* H x^i */
};

struct table_key {
    struct hash_key header;
    block products[32][16]; /* H times each value of each nibble, a byte's high nibble first */
};

#endif
