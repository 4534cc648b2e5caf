/*
 * What every key starts with. The generators read the headers in this folder too
 * (Perlasm::Layout), so they hold only enums of plain numbers and structs of plain fields.
 */
#ifndef FASTAES_LAYOUT_KEYS_H
#define FASTAES_LAYOUT_KEYS_H

#include "block.h"

/* Marks a field that holds no secret. The secrecy check takes every other field for secret. */
#define PUBLIC

/* Opens the key of every AES part. */
struct aes_key {
    PUBLIC uint32_t bytes_used;  /* written so far, in whole blocks: all that is copied or wiped */
    PUBLIC uint32_t rounds;      /* 10, 12 or 14 */
    PUBLIC uint32_t is_inverted; /* 1 if the key decrypts, 0 if it encrypts */
};

/* Opens the key of every GHASH part. */
struct hash_key {
    PUBLIC uint32_t bytes_used;
    PUBLIC uint32_t max_input_bytes; /* the longest input that it is ready for; UINT32_MAX: any */
};

#endif
