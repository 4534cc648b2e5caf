/* AES, CTR, GHASH and GCM as FIPS 197 and SP 800-38A and D spell them out: slow, and leaky. */
#ifndef FASTAES_TEST_REFERENCE_H
#define FASTAES_TEST_REFERENCE_H

#include "block.h"

struct reference_key {
    size_t rounds;
    uint8_t schedule[15 * BLOCK_BYTES];
};

void reference_expand_key(struct reference_key *key, const uint8_t *material, size_t key_bytes);
block reference_encrypt(const struct reference_key *key, block input);
block reference_decrypt(const struct reference_key *key, block input);

/* Counts in the last `counter_bytes` of the block, 4 or 16, past every block that it starts. */
void reference_ctr(const struct reference_key *key, block *counter, size_t counter_bytes,
                   const uint8_t *in, uint8_t *out, size_t bytes);

block reference_multiply(block x, block y);

/* For each block, the last padded with zeros: hash = (hash + block) * h. */
block reference_ghash(block h, block hash, const uint8_t *data, size_t bytes);

struct reference_message {
    const uint8_t *iv, *aad, *plaintext;
    size_t iv_bytes, aad_bytes, text_bytes;
};

/* Returns the tag. */
block reference_gcm_seal(const struct reference_key *key, const struct reference_message *message,
                         uint8_t *ciphertext);

/* The 16-byte IV from which GCM derives this first counter. */
block reference_iv_for_counter(const struct reference_key *key, block first_counter);

#endif
