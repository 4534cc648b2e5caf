/*
 * What every kernel shares with the modes. The generators read the headers in this folder too
 * (Perlasm::Layout), so they hold only enums of plain numbers and structs of plain fields.
 */
#ifndef FASTAES_LAYOUT_MESSAGE_H
#define FASTAES_LAYOUT_MESSAGE_H

#include "block.h"

/* Blocks are in the byte order of the standards. CTR uses only the counter and its flag. */
struct message {
    block counter; /* the first that has not been used */
    /*
     * GHASH short of its last multiplication: the true value so far is hash * H. The latest block
     * is thus still in plain view, and the bytes that complete it are simply XORed in.
     */
    block hash;
    block first_counter; /* J0, whose encryption masks the tag */
    uint64_t aad_bytes;
    uint64_t text_bytes;
    uint32_t counter_is_public; /* 0 if it derives from H: it may then steer no branch or address */
};

/* Opens the key of every part. */
struct key_header {
    uint64_t extent; /* bytes written so far, header included, in whole blocks: all that is wiped */
    uint64_t reach;  /* GHASH only: the longest input that the key is ready for */
};

#endif
