/* Käsper and Schwabe's constant-time GHASH: every bit of the hash masks one multiple of H. */
#include "ghash.h"

#include "element.h"
#include "layout/ghash.h"
#include "scrub.h"

enum { STACK_BYTES = 512 };

static struct element multiply(const struct masked_key *key, struct element a)
{
    block product = {.whole = {0, 0}};

    for (unsigned i = 0; i < 128; i++) {
        uint64_t mask = mask_from_bit((i < 64 ? a.first : a.second) >> (63 - i % 64));

        product.whole ^= key->multiples[i].whole & (block_vector){mask, mask};
    }
    return element_load(product.bytes);
}

SCRUBBED static void store_multiples(struct masked_key *key, const block *h)
{
    struct element multiple = element_load(h->bytes);

    for (size_t i = 0; i < 128; i++) {
        element_store(&key->multiples[i], multiple);
        multiple = element_times_x(multiple);
    }
}

SCRUBBED static void absorb_blocks(const struct masked_key *key, block *hash, const uint8_t *data,
                                   size_t bytes)
{
    struct element sum = element_load(hash->bytes);

    for (size_t done = 0; done < bytes; done += BLOCK_BYTES)
        sum = element_add(multiply(key, sum), element_load_padded(data + done, bytes - done));
    element_store(hash, sum);
}

void ghash_set_masked_key(struct hash_key *key, const block *h)
{
    *key =
        (struct hash_key){.bytes_used = sizeof(struct masked_key), .max_input_bytes = UINT32_MAX};
    store_multiples((struct masked_key *)key, h);
    scrub(STACK_BYTES);
}

static void absorb(const struct hash_key *key, block *hash, const uint8_t *data, size_t bytes)
{
    absorb_blocks((const struct masked_key *)key, hash, data, bytes);
    scrub(STACK_BYTES);
}

const struct ghash_part ghash_portable_masked = {
    .name = "masked",
    .key_size = sizeof(struct masked_key),
    .key_alignment = _Alignof(struct masked_key),
    .set_key = ghash_set_masked_key,
    .absorb = absorb,
};
