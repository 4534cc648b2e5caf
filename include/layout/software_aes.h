/* The key of the vector-permute and bitsliced kernels. */
#ifndef FASTAES_LAYOUT_SOFTWARE_AES_H
#define FASTAES_LAYOUT_SOFTWARE_AES_H

#include "layout/keys.h"

enum { MAX_INNER_ROUNDS = 13, BITSLICED_VECTORS = 8 };

/* The inner rounds are all but the last. Inverting the key rewrites all but the schedule. */
struct software_aes_key {
    struct aes_key header;
    block first_key;                    /* XORed onto the input */
    block last_key;                     /* XORed onto the output */
    block vperm_keys[MAX_INNER_ROUNDS]; /* in the order of use, and in the form of vperm's state */
    block schedule[15];                 /* as in FIPS 197. Bitslicing reads its keys from here */
};

/*
 * The state of sliced CTR with caching, for vectors of 16 and of 32 bytes. Its cache fills a small
 * stack, so the bitsliced round keys, or the byte-sliced batch, lie here during each call.
 */
struct caching_state_16 {
    block chain;
    block scratch[MAX_INNER_ROUNDS][BITSLICED_VECTORS];
};

struct caching_state_32 {
    block chain;
    _Alignas(32) block scratch[MAX_INNER_ROUNDS][BITSLICED_VECTORS][2];
};

#endif
