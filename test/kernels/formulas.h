/* What each operation does to one block, as its standard spells it out. */
#ifndef FASTAES_TEST_FORMULAS_H
#define FASTAES_TEST_FORMULAS_H

#include "operations.h"
#include "reference.h"

struct formula_keys {
    struct reference_key aes;
    block h;                        /* AES(0) */
    block doublings[OCB_DOUBLINGS]; /* any values will do */
};

/* What passes from block to block. */
struct carried {
    block chain;        /* or the counter, the tweak or the offset */
    block sum;          /* the hash or the checksum */
    size_t blocks_done; /* which only OCB reads */
    block keystream;    /* which only GCM leaves */
};

/*
 * Encrypts a block, of which only `bytes` count, and moves on. Decryption needs no formula: it must
 * take the result back to the plaintext, through the same states. The hashes return their input.
 */
typedef block formula_fn(const struct formula_keys *keys, struct carried *carried, block plaintext,
                         size_t bytes);

extern formula_fn *const formulas[FORMULAS];

/* What such a formula carries stays inside the routine. */
static inline bool only_reads_state(enum formula formula)
{
    return formula == (enum formula)AES_XTS_ENCRYPT;
}

#endif
