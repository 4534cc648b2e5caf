/* GHASH by 8 KB of tables. NOT constant-time: the addresses that it reads reveal the hash key. */
#include "ghash.h"

#include "element.h"
#include "layout/ghash.h"
#include "scrub.h"

enum { NIBBLES = 32, STACK_BYTES = 512 };

static struct element multiply(const struct table_key *key, struct element a)
{
    block product = {.whole = {0, 0}};

    for (unsigned i = 0; i < NIBBLES / 2; i++) {
        unsigned shift = 60 - 4 * i;

        product.whole ^= key->products[i][a.first >> shift & 15].whole;
        product.whole ^= key->products[NIBBLES / 2 + i][a.second >> shift & 15].whole;
    }
    return element_load(product.bytes);
}

SCRUBBED static void store_products(struct table_key *key, const block *h)
{
    struct element multiple = element_load(h->bytes);

    for (size_t i = 0; i < NIBBLES; i++) {
        block *products = key->products[i];

        products[0].whole = (block_vector){0, 0};
        for (size_t bit = 8; bit > 0; bit /= 2) {
            element_store(&products[bit], multiple);
            for (size_t higher = 2 * bit; higher < 16; higher += 2 * bit)
                products[higher + bit].whole = products[higher].whole ^ products[bit].whole;
            multiple = element_times_x(multiple);
        }
    }
}

SCRUBBED static void absorb_blocks(const struct table_key *key, block *hash, const uint8_t *data,
                                   size_t bytes)
{
    struct element sum = element_load(hash->bytes);

    for (size_t done = 0; done < bytes; done += BLOCK_BYTES)
        sum = element_add(multiply(key, sum), element_load_padded(data + done, bytes - done));
    element_store(hash, sum);
}

void ghash_set_table_key(struct hash_key *key, const block *h)
{
    *key = (struct hash_key){.bytes_used = sizeof(struct table_key), .max_input_bytes = UINT32_MAX};
    store_products((struct table_key *)key, h);
    scrub(STACK_BYTES);
}

static void absorb(const struct hash_key *key, block *hash, const uint8_t *data, size_t bytes)
{
    absorb_blocks((const struct table_key *)key, hash, data, bytes);
    scrub(STACK_BYTES);
}

const struct ghash_part ghash_portable_table = {
    .name = "table",
    .key_size = sizeof(struct table_key),
    .key_alignment = _Alignof(struct table_key),
    .set_key = ghash_set_table_key,
    .absorb = absorb,
};
