/* Salsa20/20 with a 256-bit key, around the routines of perlasm/baselines/salsa20.pl. */
#ifndef FASTAES_BENCH_SALSA20_H
#define FASTAES_BENCH_SALSA20_H

#include <stddef.h>
#include <stdint.h>

enum { SALSA20_BLOCK_BYTES = 64, SALSA20_MOST_AT_ONCE = 3 };

/* Word i of diagonal k is the square's column i and row i + k, modulo 4. */
struct salsa20 {
    _Alignas(16) uint32_t diagonals[4][4];
};

void salsa20_set_key(struct salsa20 *state, const uint8_t key[32]);

/* The nonce, then the block counter. Only its low 32 bits count up, which lasts for 256 GiB. */
void salsa20_set_position(struct salsa20 *state, const uint8_t position[16]);

/* Works on `at_once` blocks in turn. The rest of a partial block's keystream is dropped. */
void salsa20_encrypt(struct salsa20 *state, size_t at_once, const uint8_t *in, uint8_t *out,
                     size_t bytes);

#endif
