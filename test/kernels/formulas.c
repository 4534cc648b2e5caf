#include "formulas.h"

#include <string.h>

#define FORMULA(name)                                                                              \
    static block name(__attribute__((unused)) const struct formula_keys *keys,                     \
                      __attribute__((unused)) struct carried *carried, block plaintext,            \
                      __attribute__((unused)) size_t bytes)

static block add(block a, block b)
{
    return (block){.whole = a.whole ^ b.whole};
}

FORMULA(ecb)
{
    return reference_encrypt(&keys->aes, plaintext);
}

FORMULA(cbc)
{
    carried->chain = reference_encrypt(&keys->aes, add(plaintext, carried->chain));
    return carried->chain;
}

FORMULA(cfb)
{
    carried->chain = add(plaintext, reference_encrypt(&keys->aes, carried->chain));
    return carried->chain;
}

FORMULA(ctr)
{
    reference_ctr(&keys->aes, &carried->chain, 4, plaintext.bytes, plaintext.bytes, BLOCK_BYTES);
    return plaintext;
}

/* RFC 8452, section 4. */
FORMULA(ctr_little_endian)
{
    block keystream = reference_encrypt(&keys->aes, carried->chain);

    for (size_t i = 0; i < 4; i++)
        if (++carried->chain.bytes[i] != 0)
            break;
    return add(plaintext, keystream);
}

/* IEEE 1619: the tweak is a little-endian polynomial, and each block multiplies it by x. */
FORMULA(xts)
{
    block tweak = carried->chain;

    carried->chain.bytes[0] = (uint8_t)(tweak.bytes[0] << 1 ^ (tweak.bytes[15] >> 7) * 0x87);
    for (size_t i = 1; i < BLOCK_BYTES; i++)
        carried->chain.bytes[i] = (uint8_t)(tweak.bytes[i] << 1 | tweak.bytes[i - 1] >> 7);
    return add(reference_encrypt(&keys->aes, add(plaintext, tweak)), tweak);
}

/* RFC 7253, section 4.2. */
FORMULA(ocb)
{
    carried->blocks_done++;
    carried->chain = add(carried->chain, keys->doublings[__builtin_ctzl(carried->blocks_done)]);
    carried->sum = add(carried->sum, plaintext);
    return add(reference_encrypt(&keys->aes, add(plaintext, carried->chain)), carried->chain);
}

static block first_half(block whole)
{
    memset(whole.bytes + BLOCK_BYTES / 2, 0, BLOCK_BYTES / 2);
    return whole;
}

FORMULA(wrap)
{
    carried->chain = reference_encrypt(&keys->aes, add(plaintext, first_half(carried->chain)));
    return carried->chain;
}

FORMULA(wrap_backwards)
{
    carried->chain = reference_decrypt(&keys->aes, add(plaintext, first_half(carried->chain)));
    return carried->chain;
}

FORMULA(ghash)
{
    block padded = {0};

    memcpy(padded.bytes, plaintext.bytes, bytes);
    carried->sum = add(reference_multiply(carried->sum, keys->h), padded);
    return plaintext;
}

FORMULA(ghash_reversed)
{
    block reversed;

    for (size_t i = 0; i < BLOCK_BYTES; i++)
        reversed.bytes[i] = plaintext.bytes[BLOCK_BYTES - 1 - i];
    (void)ghash(keys, carried, reversed, bytes);
    return plaintext;
}

FORMULA(gcm)
{
    carried->keystream = reference_encrypt(&keys->aes, carried->chain);
    return ghash(keys, carried, ctr(keys, carried, plaintext, bytes), bytes);
}

formula_fn *const formulas[FORMULAS] = {
    [AES_ECB_ENCRYPT] = ecb,
    [AES_CBC_ENCRYPT] = cbc,
    [AES_CFB_ENCRYPT] = cfb,
    [AES_CTR32] = ctr,
    [AES_CTR32_PUBLIC] = ctr,
    [AES_CTR32_LITTLE_ENDIAN] = ctr_little_endian,
    [AES_XTS_ENCRYPT] = xts,
    [AES_OCB_ENCRYPT] = ocb,
    [AES_WRAP_ENCRYPT] = wrap,
    [AES_WRAP_DECRYPT] = wrap_backwards,
    [FORMULA_GCM] = gcm,
    [FORMULA_GHASH] = ghash,
    [FORMULA_GHASH_REVERSED] = ghash_reversed,
};
