/* What the C of perlasm/kernels/software_aes.pl calls. */
#ifndef FASTAES_KERNELS_SIMD_AES_H
#define FASTAES_KERNELS_SIMD_AES_H

#include "inline.h"
#include "kernel.h"
#include "kernels/tweak.h"
#include "layout/software_aes.h"
#include "scrub.h"

/* Gives whole batches to the sliced routine, and the rest too if it is more than `short_rest`. */
ALWAYS_INLINE void aes_share_out(aes_operation_fn *sliced, aes_operation_fn *vperm,
                                 size_t batch_bytes, size_t short_rest, struct aes_key *key,
                                 void *state, const uint8_t *in, uint8_t *out, size_t bytes)
{
    size_t rest = bytes % batch_bytes > short_rest ? 0 : bytes % batch_bytes;

    if (rest != bytes)
        sliced(key, state, in, out, bytes - rest);
    if (rest != 0)
        vperm(key, state, in + bytes - rest, out + bytes - rest, rest);
}

SCRUBBED_LEAF static void find_later_tweak(block *later, const block *first, size_t blocks)
{
    later->whole = block_of(tweak_after(first, blocks));
}

/* The same for XTS, whose routines take whole blocks and leave the tweak as it is. */
ALWAYS_INLINE void aes_share_out_xts(aes_operation_fn *sliced, aes_operation_fn *vperm,
                                     size_t batch_bytes, struct aes_key *key, void *tweak,
                                     const uint8_t *in, uint8_t *out, size_t bytes)
{
    size_t rest = bytes % batch_bytes, done = bytes - rest;
    block later;

    if (done != 0)
        sliced(key, tweak, in, out, done);
    if (rest == 0)
        return;
    find_later_tweak(&later, tweak, done / BLOCK_BYTES);
    scrub_after_leaf();
    vperm(key, &later, in + done, out + done, rest);
    secret_wipe(&later, sizeof later);
}

/*
 * Runs a routine whose state is too large for the stack. That state starts with the chain and lies
 * behind the key, which grows over it so that it gets wiped.
 */
ALWAYS_INLINE void aes_run_behind_key(aes_operation_fn *routine, uint32_t grown_key_bytes,
                                      size_t large_state_at, struct aes_key *key, void *state,
                                      const uint8_t *in, uint8_t *out, size_t bytes)
{
    block *chain = state, *large_state = (void *)((uint8_t *)key + large_state_at);

    key->bytes_used = grown_key_bytes;
    *large_state = *chain;
    routine(key, large_state, in, out, bytes);
    *chain = *large_state;
}

#endif
