/* Streaming OCB (RFC 7253). AAD and text may come in any order. */
#ifndef FASTAES_MODES_OCB_H
#define FASTAES_MODES_OCB_H

#include "kept.h"
#include "keys.h"
#include "piece.h"

enum { OCB_STANDARD_NONCE_BYTES = 12, OCB_MAX_NONCE_BYTES = 15 };

/* The AAD or the text of a message. */
struct ocb_input {
    block kept;
    uint64_t blocks;
    uint8_t kept_bytes;
};

struct ocb {
    struct ocb_input aad, text;
    block aad_offset, aad_sum;
    block l_star, l_dollar;
    /* Nonces that differ only in their last 6 bits share the encryption of the rest, Ktop. */
    block k_top;
    uint64_t top_high, top_low; /* both 0 if there is none yet */
    struct ocb_state state;
};

/*
 * Follows keys_set. The second key is made when it first decrypts. As in OpenSSL, a message that is
 * running starts again, from an offset of zero.
 */
void ocb_take_key(struct ocb *ocb, struct keys *keys);

void ocb_start(struct ocb *ocb, struct keys *keys, const uint8_t *nonce, size_t nonce_bytes,
               size_t tag_bytes);

/* Takes AAD if `out` is NULL. Does the whole blocks, with any kept bytes first, and keeps the rest.
 */
void ocb_update_any(struct ocb *ocb, struct keys *keys, const uint8_t *in, uint8_t *out,
                    size_t bytes, enum direction direction);

/* How much text the kernel can take next, in one call. */
static inline size_t ocb_room_in_call(const struct ocb *ocb)
{
    size_t span = ocb->text.blocks % OCB_STEPS != 0 ? OCB_STEPS : OCB_RUN_BLOCKS;

    return (span - (size_t)(ocb->text.blocks & (span - 1))) * BLOCK_BYTES;
}

/* Comes before each call of the kernel. */
static inline void ocb_count_blocks(struct ocb *ocb, size_t bytes)
{
    ocb->state.blocks_done = (uint32_t)(ocb->text.blocks % OCB_RUN_BLOCKS);
    ocb->text.blocks += bytes / BLOCK_BYTES;
}

/* As ocb_update_any. Most messages have less than a block of AAD, and a text that is one kernel
 * call. */
ALWAYS_INLINE void ocb_update(struct ocb *ocb, struct keys *keys, const uint8_t *in, uint8_t *out,
                              size_t bytes, enum direction direction)
{
    size_t whole = bytes - bytes % BLOCK_BYTES;
    struct aes_key *key = direction == ENCRYPT ? aes_key(keys) : second_key(keys);

    if (out == NULL && ocb->aad.kept_bytes == 0 && whole == 0 && bytes != 0) {
        ocb->aad.kept.whole = block_from_bytes(in, bytes);
        ocb->aad.kept_bytes = (uint8_t)bytes;
    } else if (out != NULL && ocb->text.kept_bytes == 0 && whole != 0 &&
               whole < ocb_room_in_call(ocb) && key->bytes_used != 0) {
        keep_bytes(&ocb->text.kept, &ocb->text.kept_bytes, in + whole, bytes - whole);
        ocb_count_blocks(ocb, whole);
        aes_run(keys->kernel->aes, direction == ENCRYPT ? AES_OCB_ENCRYPT : AES_OCB_DECRYPT, key,
                &ocb->state, in, out, whole);
    } else {
        ocb_update_any(ocb, keys, in, out, bytes, direction);
    }
}

/* Keeps nothing back, and passes by what an update has kept. */
void ocb_crypt_at_once(struct ocb *ocb, struct keys *keys, const uint8_t *in, uint8_t *out,
                       size_t bytes, enum direction direction);

/*
 * Writes the text that was kept, and the first `tag_bytes` of the tag. Calling it again gives the
 * same tag. More text or AAD may follow, as in OpenSSL, although RFC 7253 has no such message.
 */
void ocb_finish(struct ocb *ocb, struct keys *keys, uint8_t *out, enum direction direction,
                block *tag, size_t tag_bytes);

#endif
