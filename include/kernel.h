/*
 * The kernel contract. A kernel is an AES part, a GHASH part and, optionally, a stitch of the two.
 *
 * Keys are aligned to KEY_ALIGNMENT, start with a key_header, and are otherwise uninitialised when
 * a part first sees them. They hold no pointers, so they can be copied. Data has any alignment.
 * `bytes` is at least 1 and may end mid-block; no byte beyond it is touched. `out` equals `in`,
 * starts before it, or does not overlap it.
 *
 * No routine branches on a secret, indexes by one, or leaves one in a register or on the stack.
 */
#ifndef FASTAES_KERNEL_H
#define FASTAES_KERNEL_H

#include "layout/message.h"

enum { KEY_ALIGNMENT = 64 };

static inline size_t round_up_to_key_alignment(size_t bytes)
{
    return (bytes + KEY_ALIGNMENT - 1) & ~(size_t)(KEY_ALIGNMENT - 1);
}

/* A set of the CPU_* bits in provider/kernels/cpu.h. */
typedef uint32_t cpu_features;

/* `key_bytes` is 16, 24 or 32. Sets header.extent. */
typedef void aes_expand_key_fn(struct key_header *key, const uint8_t *key_material,
                               size_t key_bytes);

/*
 * XORs the keystream from message->counter onto the data, and advances the counter past every
 * block that was started. Only its last 32 bits count, and they wrap. It may grow the key.
 */
typedef void aes_ctr_fn(struct key_header *key, struct message *message, const uint8_t *in,
                        uint8_t *out, size_t bytes);

/* Sets header.extent and header.reach, which is at least two blocks. */
typedef void ghash_set_key_fn(struct key_header *key, const block *h);

/* Raises header.reach to `bytes` or more. Called only when it is less. */
typedef void ghash_extend_fn(struct key_header *key, size_t bytes);

/* For each block, the last padded with zeros: hash = hash * H + block. */
typedef void ghash_absorb_fn(const struct key_header *key, block *hash, const uint8_t *data,
                             size_t bytes);

/* aes_ctr_fn, and ghash_absorb_fn of the ciphertext, in one pass. */
typedef void gcm_crypt_fn(const struct key_header *aes_key, struct message *message,
                          const uint8_t *in, uint8_t *out, size_t bytes,
                          const struct key_header *hash_key);

/* tag = (hash * H + lengths) * H + AES(first_counter). */
typedef void gcm_tag_fn(const struct key_header *aes_key, const struct message *message, block *tag,
                        const struct key_header *hash_key);

struct aes_part {
    cpu_features needs;
    size_t key_size;
    aes_expand_key_fn *expand_key;
    aes_ctr_fn *ctr;
};

struct ghash_part {
    const char *name;
    cpu_features needs;
    size_t key_size;
    ghash_set_key_fn *set_key;
    ghash_extend_fn *extend; /* NULL if set_key leaves reach at UINT64_MAX */
    ghash_absorb_fn *absorb;
};

struct gcm_stitch {
    gcm_crypt_fn *encrypt;
    gcm_crypt_fn *decrypt;
    gcm_tag_fn *tag;
};

struct kernel {
    const char *name;
    const struct aes_part *aes;
    const struct ghash_part *ghash;
    const struct gcm_stitch *stitch; /* or NULL */
};

#endif
