/* Picks the routine for a length, and cleans up after it. */
#include "aes.h"

#include "aes_shared.h"
#include "inline.h"
#include "scrub.h"

/* Generous bounds on the routines' frames. */
enum { NARROW_STACK_BYTES = 768, STACK_BYTES = 1536 };

static void expand_key(struct aes_key *key, const uint8_t *key_material, size_t key_bytes)
{
    aes_portable_expand_key(key, key_material, key_bytes);
    scrub(STACK_BYTES);
}

/* Both directions take the same round keys. */
static void invert_key(struct aes_key *key)
{
    key->is_inverted ^= 1;
}

ALWAYS_INLINE void ecb(portable_ecb_fn *narrow, portable_ecb_fn *wide, struct aes_key *key,
                       const uint8_t *in, uint8_t *out, size_t bytes)
{
    (bytes <= WORD_BYTES ? narrow : wide)(key, in, out, bytes);
    scrub(bytes <= WORD_BYTES ? NARROW_STACK_BYTES : STACK_BYTES);
}

static void ecb_encrypt(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                        size_t bytes)
{
    (void)state;
    ecb(aes_portable_narrow_encrypt, aes_portable_wide_encrypt, key, in, out, bytes);
}

static void ecb_decrypt(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                        size_t bytes)
{
    (void)state;
    ecb(aes_portable_narrow_decrypt, aes_portable_wide_decrypt, key, in, out, bytes);
}

static void cbc_encrypt(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                        size_t bytes)
{
    aes_portable_cbc_encrypt(key, state, in, out, bytes);
    scrub(STACK_BYTES);
}

static void ctr(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out, size_t bytes)
{
    if (bytes <= WORD_BYTES) {
        aes_portable_narrow_ctr(key, state, in, out, bytes);
        scrub(NARROW_STACK_BYTES);
    } else {
        aes_portable_wide_ctr(key, state, in, out, bytes);
        scrub(STACK_BYTES);
    }
}

const struct aes_part aes_portable = {
    .key_size = sizeof(struct portable_key),
    .key_alignment = _Alignof(struct portable_key),
    .expand_key = expand_key,
    .invert_key = invert_key,
    .operations =
        {
            [AES_ECB_ENCRYPT] = ecb_encrypt,
            [AES_ECB_DECRYPT] = ecb_decrypt,
            [AES_CBC_ENCRYPT] = cbc_encrypt,
            [AES_CTR32] = ctr,
        },
};
