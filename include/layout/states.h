/* What an operation carries from call to call. Blocks are in the byte order of the standards. */
#ifndef FASTAES_LAYOUT_STATES_H
#define FASTAES_LAYOUT_STATES_H

#include "layout/keys.h"

/* The state of CBC, CFB, CTR and XTS. ECB has none. */
struct chain_state {
    block chain; /* the last ciphertext block, the first unused counter, or the first tweak */
};

struct gcm_state {
    block counter; /* the first unused one. It comes first, so CTR can take this as a chain_state */
    /*
     * GHASH without its last multiplication: the true value so far is hash * H. The latest block
     * has thus only been XORed in, and so can the bytes that complete it later.
     */
    block hash;
    block first_counter; /* J0, whose encryption masks the tag */
    PUBLIC uint64_t aad_bytes;
    PUBLIC uint64_t text_bytes;
    block keystream; /* of the latest block, for the bytes that may complete it */
};

/* OCB's blocks are counted in runs of OCB_RUN_BLOCKS, which bounds the table of doublings. */
enum { OCB_STEPS = 32, OCB_DOUBLINGS = 13, OCB_RUN_BLOCKS = 4096 };

struct ocb_state {
    block offset;                   /* of the last block done */
    block checksum;                 /* the XOR of the plaintext blocks */
    PUBLIC uint32_t blocks_done;    /* in this run. The mode advances it; operations only read it */
    block doublings[OCB_DOUBLINGS]; /* L_0 to L_12 of RFC 7253 */
    block steps[OCB_STEPS];         /* Offset_(m+i+1) ^ Offset_m, where OCB_STEPS divides m */
};

#endif
