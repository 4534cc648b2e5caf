/* The optional operations of include/kernel.h, built from those that every part has. */
#ifndef FASTAES_KERNELS_FALL_BACKS_H
#define FASTAES_KERNELS_FALL_BACKS_H

#include "kernel.h"

/* `operation` is an optional one. */
void aes_fall_back(const struct aes_part *part, enum aes_operation operation, struct aes_key *key,
                   void *state, const uint8_t *in, uint8_t *out, size_t bytes);

void ghash_fall_back_reversed(const struct ghash_part *part, const struct hash_key *key,
                              block *hash, const uint8_t *data, size_t bytes);

#endif
