/* What the files of the portable AES share. */
#ifndef FASTAES_KERNELS_PORTABLE_AES_SHARED_H
#define FASTAES_KERNELS_PORTABLE_AES_SHARED_H

#include "kernel.h"

/* Where the compiler has 128-bit vectors, long runs take two 64-bit words at a time. */
#if defined(__SSE2__) || defined(__ARM_NEON) || defined(__VSX__) || defined(__VX__)
#define WIDE_LANES 2
#else
#define WIDE_LANES 1
#endif

enum { BITS = 8, MAX_ROUNDS = 14, BLOCKS_PER_WORD = 4, WORD_BYTES = BLOCKS_PER_WORD * BLOCK_BYTES };

struct portable_key {
    struct aes_key header;
    /* Sliced like the state that each is added to, and repeated for each block. */
    _Alignas(BLOCK_BYTES) uint64_t round_keys[MAX_ROUNDS + 1][BITS][WIDE_LANES];
};

typedef void portable_ecb_fn(struct aes_key *key, const uint8_t *in, uint8_t *out, size_t bytes);

/* Each leaves secrets on the stack and in registers. */
aes_expand_key_fn aes_portable_expand_key;
aes_operation_fn aes_portable_narrow_ctr, aes_portable_wide_ctr, aes_portable_cbc_encrypt;
portable_ecb_fn aes_portable_narrow_encrypt, aes_portable_wide_encrypt;
portable_ecb_fn aes_portable_narrow_decrypt, aes_portable_wide_decrypt;

#endif
