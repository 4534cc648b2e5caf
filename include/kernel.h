/*
 * The kernel contract. A kernel is an AES part, a GHASH part and, optionally, a stitch of the two.
 * provider/kernels/operations.h is the way to call them.
 *
 * Keys are aligned as their part asks, start with their header (layout/keys.h), and are otherwise
 * uninitialised when a part first sees them. A routine may grow a key, but never beyond key_size.
 * Keys hold no pointers, so they can be copied. States (layout/states.h) are aligned to a block.
 *
 * Data has any alignment. `bytes` is at least 1, and no byte beyond it is touched. `out` equals
 * `in`, starts before it (by any distance, even less than a block), or does not overlap it.
 *
 * No routine branches on a secret, indexes by one, or leaves one in a register or on the stack.
 */
#ifndef FASTAES_KERNEL_H
#define FASTAES_KERNEL_H

#include "aes_operations.h"
#include "layout/states.h"

/* A set of the CPU_* bits in provider/kernels/cpu.h. */
typedef uint32_t cpu_features;

enum direction { DECRYPT, ENCRYPT };

/* ---- AES ---- */

/*
 * Turns `in` into `out`, and advances the state past it, except in XTS. perlasm/modes/Operations.pm
 * lists the operations with their states and lengths, and `enum aes_operation` is generated from
 * it.
 */
typedef void aes_operation_fn(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                              size_t bytes);

/* Makes an encrypting key, and sets all of its header. `key_bytes` is 16, 24 or 32. */
typedef void aes_expand_key_fn(struct aes_key *key, const uint8_t *material, size_t key_bytes);

/* Turns an encrypting key into a decrypting one, or back, and flips is_inverted. */
typedef void aes_invert_key_fn(struct aes_key *key);

struct aes_part {
    cpu_features needs;
    size_t key_size, key_alignment;
    aes_expand_key_fn *expand_key;
    aes_invert_key_fn *invert_key;
    aes_operation_fn *operations[AES_OPERATIONS]; /* NULL for the fall-back, unless required */
};

/* ---- GHASH ---- */

/* Sets all of the header. The key is then ready for two blocks at least. */
typedef void ghash_set_key_fn(struct hash_key *key, const block *h);

/* Raises max_input_bytes, which is less, to `bytes` or more. `bytes` is at most UINT32_MAX. */
typedef void ghash_extend_fn(struct hash_key *key, size_t bytes);

/* For each block, the last padded with zeros: hash = hash * H + block. The key is ready for it. */
typedef void ghash_absorb_fn(const struct hash_key *key, block *hash, const uint8_t *data,
                             size_t bytes);

struct ghash_part {
    const char *name;
    cpu_features needs;
    size_t key_size, key_alignment;
    ghash_set_key_fn *set_key;
    ghash_extend_fn *extend; /* NULL if set_key makes the key ready for any length */
    ghash_absorb_fn *absorb;
    /*
     * Optional, for POLYVAL (RFC 8452, appendix A): as absorb, of whole blocks, each with its bytes
     * reversed. The hash and the key stay GHASH's.
     */
    ghash_absorb_fn *absorb_reversed;
};

/* ---- GCM ---- */

/* tag = (hash * H + lengths) * H + AES(first_counter) */
typedef void gcm_tag_fn(const struct aes_key *key, const struct gcm_state *state, block *tag);

/* Its routines take the AES key, and find the hash key behind it: see hash_key_behind. */
struct gcm_stitch {
    /* Optional: expand_key, H = AES(0) and set_key in one call. */
    aes_expand_key_fn *set_keys;
    /*
     * AES_CTR32, and absorb of the ciphertext, in one pass over a gcm_state. They advance `counter`
     * and `hash`, and set `keystream`. The first index is the direction; the second is 1 if the
     * counter is public.
     */
    aes_operation_fn *crypt[2][2];
    gcm_tag_fn *tag;
};

struct kernel {
    const char *name;
    const struct aes_part *aes;
    const struct ghash_part *ghash;
    const struct gcm_stitch *stitch; /* or NULL */
};

/* ---- Where keys lie ---- */

/* No part asks for more alignment than this. */
enum { KEY_ALIGNMENT = 64 };

/* `alignment` is a power of two. */
static inline size_t round_up(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) & ~(alignment - 1);
}

static inline size_t round_up_to_key_alignment(size_t bytes)
{
    return round_up(bytes, KEY_ALIGNMENT);
}

/* In GCM the hash key lies this far behind an AES key that is aligned for both parts. */
static inline size_t hash_key_offset(const struct kernel *kernel)
{
    return round_up(kernel->aes->key_size, kernel->ghash->key_alignment);
}

static inline struct hash_key *hash_key_behind(const struct kernel *kernel, struct aes_key *key)
{
    return (void *)((uint8_t *)key + hash_key_offset(kernel));
}

#endif
