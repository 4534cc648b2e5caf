/* Keys of the x86-64 hardware kernels. */
#ifndef FASTAES_LAYOUT_AESNI_H
#define FASTAES_LAYOUT_AESNI_H

#include "layout/keys.h"

struct aesni_key {
    struct aes_key header;
    block last_round_key; /* repeated here, so that it has one address for every key size */
    block round_keys[15];
};

/* What one chunk of eight vectors is multiplied by. G is H to the power of a vector's blocks. */
struct clmul_group {
    block powers[8]; /* group g holds G^(8g + 8) down to G^(8g + 1) */
    block folded[4]; /* the XORed halves of powers[i] and of powers[i + 4], for Karatsuba */
};

enum { CLMUL_GROUPS = 4 };

/* Filled from the top, as far as the longest message so far has needed. */
struct clmul_key {
    struct hash_key header;
    _Alignas(64) block short_powers[8]; /* H^4 down to H^0, then zeros */
    block tail_powers[40];              /* nine vectors down to H^0, then one of zeros */
    struct clmul_group groups[CLMUL_GROUPS];
};

#endif
