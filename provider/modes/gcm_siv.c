#include "gcm_siv.h"

#include "piece.h"
#include "scrub.h"

/* The hash key takes the first half of 2 blocks, and the AES key that of up to 4 more. */
enum { HASH_KEY_BLOCKS = 2, MOST_DERIVED_BLOCKS = 6, STACK_BYTES = 384 };

#define TOP_BIT (UINT64_C(1) << 63)

/* GHASH's key is POLYVAL's with its bytes reversed, times x. */
static block_vector ghash_key_for(uint64_t first, uint64_t second)
{
    uint64_t reduction = secret_barrier(0 - (first & 1)) & UINT64_C(0xe1) << 56;

    return (block_vector){BIG_ENDIAN_64(second >> 1 ^ reduction),
                          BIG_ENDIAN_64(first >> 1 | second << 63)};
}

/* Leaves the hash key in the first block, and the AES key from the second on. */
SCRUBBED static void gather_halves(block *derived, size_t blocks)
{
    derived[0].whole = ghash_key_for(load_le64(derived[0].bytes), load_le64(derived[1].bytes));
    for (size_t i = HASH_KEY_BLOCKS; i < blocks; i += 2)
        derived[i / 2].whole = (block_vector){derived[i].whole[0], derived[i + 1].whole[0]};
}

void gcm_siv_start(struct gcm_siv *siv, struct keys *keys, const uint8_t *nonce, size_t key_bytes)
{
    const struct kernel *kernel = keys->kernel;
    size_t blocks = HASH_KEY_BLOCKS + key_bytes / 8;
    block derived[MOST_DERIVED_BLOCKS];

    *siv = (struct gcm_siv){.nonce.whole = block_from_bytes(nonce, GCM_SIV_NONCE_BYTES)};
    for (uint64_t i = 0; i < MOST_DERIVED_BLOCKS; i++)
        derived[i].whole =
            block_from_le(i | (uint64_t)load_le32(nonce) << 32, load_le64(nonce + 4));
    aes_run(kernel->aes, AES_ECB_ENCRYPT, aes_key(keys), NULL, (uint8_t *)derived,
            (uint8_t *)derived, blocks * BLOCK_BYTES);
    gather_halves(derived, blocks);
    scrub(0);

    /* The last message's keys may have grown further than these will. */
    secret_wipe(second_key(keys), second_key(keys)->bytes_used);
    secret_wipe(hash_key(keys), hash_key(keys)->bytes_used);
    kernel->aes->expand_key(second_key(keys), (const uint8_t *)&derived[1], key_bytes);
    kernel->ghash->set_key(hash_key(keys), &derived[0]);
    secret_wipe(derived, sizeof derived);
}

static void absorb(struct keys *keys, block *hash, const uint8_t *blocks, size_t bytes)
{
    if (bytes == 0)
        return;
    ghash_prepare(keys->kernel->ghash, hash_key(keys), bytes);
    ghash_absorb_reversed(keys->kernel->ghash, hash_key(keys), hash, blocks, bytes);
}

/* The last block absorbed is still in plain view, so its missing bytes are simply XORed in. */
SCRUBBED static void continue_aad_block(block *hash, size_t used, const uint8_t *aad, size_t bytes)
{
    volatile uint8_t *reversed = hash->bytes;

    for (size_t i = 0; i < bytes; i++)
        reversed[BLOCK_BYTES - 1 - used - i] ^= aad[i];
}

bool gcm_siv_add_aad(struct gcm_siv *siv, struct keys *keys, const uint8_t *aad, size_t bytes)
{
    size_t used = (size_t)(siv->aad_bytes % BLOCK_BYTES);
    size_t head = used != 0 ? smaller(bytes, BLOCK_BYTES - used) : 0;
    size_t tail = (bytes - head) % BLOCK_BYTES;

    if (bytes > GCM_SIV_MAX_BYTES - siv->aad_bytes)
        return false;
    if (head != 0) {
        continue_aad_block(&siv->aad_hash, used, aad, head);
        scrub(0);
    }
    absorb(keys, &siv->aad_hash, aad + head, bytes - head - tail);
    if (tail != 0) {
        block last = {.whole = block_from_bytes(aad + bytes - tail, tail)};

        absorb(keys, &siv->aad_hash, last.bytes, BLOCK_BYTES);
    }
    siv->aad_bytes += bytes;
    return true;
}

SCRUBBED static void compute_tag(const struct gcm_siv *siv, struct keys *keys, const uint8_t *text,
                                 size_t bytes, block *tag)
{
    size_t tail = bytes % BLOCK_BYTES;
    /* Any partial block, the lengths, and zeros for the multiplication that is still owed. */
    block closing[3] = {[1].whole = block_from_le(8 * siv->aad_bytes, UINT64_C(8) * bytes)};
    size_t unused = tail == 0 ? BLOCK_BYTES : 0;

    tag->whole = siv->aad_hash.whole;
    absorb(keys, tag, text, bytes - tail);
    if (tail != 0)
        closing[0].whole = block_from_bytes(text + bytes - tail, tail);
    absorb(keys, tag, (const uint8_t *)closing + unused, sizeof closing - unused);

    block_vector polyval = block_from_le(load_be64(tag->bytes + 8), load_be64(tag->bytes));

    tag->whole = (polyval ^ siv->nonce.whole) & ~block_from_le(0, TOP_BIT);
    aes_encrypt_block(keys->kernel->aes, second_key(keys), tag, tag);
}

SCRUBBED static void apply_keystream(struct keys *keys, const block *tag, const uint8_t *in,
                                     uint8_t *out, size_t bytes)
{
    struct chain_state counter = {.chain.whole = tag->whole | block_from_le(0, TOP_BIT)};

    if (bytes != 0)
        aes_run(keys->kernel->aes, AES_CTR32_LITTLE_ENDIAN, second_key(keys), &counter, in, out,
                bytes);
    secret_wipe(&counter, sizeof counter);
}

static bool is_too_long(uint64_t bytes)
{
    return bytes > GCM_SIV_MAX_BYTES;
}

bool gcm_siv_encrypt(const struct gcm_siv *siv, struct keys *keys, const uint8_t *in, uint8_t *out,
                     size_t bytes, block *tag)
{
    if (is_too_long(bytes))
        return false;
    compute_tag(siv, keys, in, bytes, tag);
    apply_keystream(keys, tag, in, out, bytes);
    scrub(STACK_BYTES);
    return true;
}

bool gcm_siv_decrypt(const struct gcm_siv *siv, struct keys *keys, const uint8_t *in, uint8_t *out,
                     size_t bytes, block *tag, const block *senders_tag)
{
    if (is_too_long(bytes))
        return false;
    apply_keystream(keys, senders_tag, in, out, bytes);
    compute_tag(siv, keys, out, bytes, tag);
    scrub(STACK_BYTES);
    return true;
}
