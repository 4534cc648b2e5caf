/*
 * AES by table lookups, as in Schwabe's lecture: the method that the module's kernels replace.
 * Its addresses depend on the key and the data, so it leaks both through the cache. It is here to
 * be timed, and must never encrypt a secret.
 */
#ifndef FASTAES_BENCH_T_TABLE_H
#define FASTAES_BENCH_T_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* A word is a column of the state, with its first row in the high byte. */
struct t_table_key {
    uint32_t words[4 * 15];
    size_t rounds;
};

void t_table_expand(struct t_table_key *key, const uint8_t *bytes, size_t count);

/* Each leaves in `iv` what the next block needs. CBC takes whole blocks only. */
void t_table_ctr(const struct t_table_key *key, uint8_t iv[16], const uint8_t *in, uint8_t *out,
                 size_t bytes);
void t_table_cbc_encrypt(const struct t_table_key *key, uint8_t iv[16], const uint8_t *in,
                         uint8_t *out, size_t bytes);

#endif
