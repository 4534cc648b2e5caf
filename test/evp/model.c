#include "model.h"

#include "tap.h"

#include <string.h>

typedef block seal_fn(const struct model_message *message, const struct reference_key *key,
                      uint8_t *out);

/* The block at `at`, padded with zeros if the data ends inside it. */
static block block_at(const uint8_t *data, size_t bytes, size_t at)
{
    block value = {0};

    memcpy(value.bytes, data + at, smaller(bytes - at, BLOCK_BYTES));
    return value;
}

static block text_at(const struct model_message *message, size_t at)
{
    return block_at(message->parts.plaintext, message->parts.text_bytes, at);
}

static void put(const struct model_message *message, uint8_t *out, size_t at, block value)
{
    memcpy(out + at, value.bytes, smaller(message->parts.text_bytes - at, BLOCK_BYTES));
}

static block iv_of(const struct model_message *message)
{
    return block_at(message->parts.iv, message->parts.iv_bytes, 0);
}

static block sum(block a, block b)
{
    return (block){.whole = a.whole ^ b.whole};
}

static block reversed(block value)
{
    return (block){.whole = block_from_le(load_be64(value.bytes + 8), load_be64(value.bytes))};
}

block model_doubled(block value)
{
    uint8_t carry = value.bytes[0] >> 7;

    for (size_t i = 0; i < BLOCK_BYTES; i++)
        value.bytes[i] =
            (uint8_t)(value.bytes[i] << 1 ^ (i < 15 ? value.bytes[i + 1] >> 7 : carry * 0x87));
    return value;
}

static block masked_encrypt(const struct reference_key *key, block mask, block input)
{
    return sum(mask, reference_encrypt(key, sum(mask, input)));
}

static block gcm(const struct model_message *message, const struct reference_key *key, uint8_t *out)
{
    return reference_gcm_seal(key, &message->parts, out);
}

static block ctr(const struct model_message *message, const struct reference_key *key, uint8_t *out)
{
    block counter = iv_of(message);

    reference_ctr(key, &counter, BLOCK_BYTES, message->parts.plaintext, out,
                  message->parts.text_bytes);
    return counter;
}

static block ecb(const struct model_message *message, const struct reference_key *key, uint8_t *out)
{
    for (size_t at = 0; at < message->parts.text_bytes; at += BLOCK_BYTES)
        put(message, out, at, reference_encrypt(key, text_at(message, at)));
    return (block){0};
}

static block cbc(const struct model_message *message, const struct reference_key *key, uint8_t *out)
{
    block last = iv_of(message);

    for (size_t at = 0; at < message->parts.text_bytes; at += BLOCK_BYTES)
        put(message, out, at, last = reference_encrypt(key, sum(last, text_at(message, at))));
    return last;
}

static block cfb(const struct model_message *message, const struct reference_key *key, uint8_t *out)
{
    block last = iv_of(message);

    for (size_t at = 0; at < message->parts.text_bytes; at += BLOCK_BYTES)
        put(message, out, at, last = sum(reference_encrypt(key, last), text_at(message, at)));
    return last;
}

static block xts(const struct model_message *message, const struct reference_key *key, uint8_t *out)
{
    size_t extra = message->parts.text_bytes % BLOCK_BYTES, at = 0;
    struct reference_key tweak_key;
    block last = {0};

    reference_expand_key(&tweak_key, message->key + message->aes_key_bytes, message->aes_key_bytes);

    block tweak = reference_encrypt(&tweak_key, iv_of(message));

    for (; at + extra < message->parts.text_bytes; at += BLOCK_BYTES) {
        put(message, out, at, last = masked_encrypt(key, tweak, text_at(message, at)));
        tweak = reversed(model_doubled(reversed(tweak)));
    }
    if (extra != 0) {
        put(message, out, at, last);
        memcpy(last.bytes, message->parts.plaintext + at, extra);
        put(message, out, at - BLOCK_BYTES, masked_encrypt(key, tweak, last));
    }
    return last;
}

/* Moves OCB's offset on to the block at `at`, and returns that block, padded if it is partial. */
static block ocb_next(block l_star, block *offset, const uint8_t *data, size_t bytes, size_t at)
{
    block value = block_at(data, bytes, at), l = model_doubled(model_doubled(l_star));

    for (size_t number = at / BLOCK_BYTES + 1; number % 2 == 0; number /= 2)
        l = model_doubled(l);
    if (bytes - at < BLOCK_BYTES) {
        value.bytes[bytes - at] = 0x80;
        l = l_star;
    }
    *offset = sum(*offset, l);
    return value;
}

static block ocb_first_offset(const struct model_message *message, const struct reference_key *key)
{
    size_t nonce_at = BLOCK_BYTES - message->parts.iv_bytes;
    block nonce = {.bytes = {(uint8_t)(8 * message->tag_bytes % 128 << 1)}}, offset = {0};
    uint8_t stretch[24];

    nonce.bytes[nonce_at - 1] |= 1;
    memcpy(nonce.bytes + nonce_at, message->parts.iv, message->parts.iv_bytes);

    size_t bottom = nonce.bytes[15] % 64;

    nonce.bytes[15] &= 0xc0;
    memcpy(stretch, reference_encrypt(key, nonce).bytes, BLOCK_BYTES);
    for (size_t i = 0; i < 8; i++)
        stretch[BLOCK_BYTES + i] = stretch[i] ^ stretch[i + 1];
    for (size_t bit = 0, from = bottom; bit < 128; bit++, from++)
        offset.bytes[bit / 8] |=
            (uint8_t)((stretch[from / 8] >> (7 - from % 8) & 1) << (7 - bit % 8));
    return offset;
}

static block ocb(const struct model_message *message, const struct reference_key *key, uint8_t *out)
{
    const struct reference_message *parts = &message->parts;
    block l_star = reference_encrypt(key, (block){0}), hash = {0}, checksum = {0}, offset = {0};

    for (size_t at = 0; at < parts->aad_bytes; at += BLOCK_BYTES) {
        block aad = ocb_next(l_star, &offset, parts->aad, parts->aad_bytes, at);

        hash = sum(hash, reference_encrypt(key, sum(aad, offset)));
    }
    offset = ocb_first_offset(message, key);
    for (size_t at = 0; at < parts->text_bytes; at += BLOCK_BYTES) {
        block text = ocb_next(l_star, &offset, parts->plaintext, parts->text_bytes, at);

        checksum = sum(checksum, text);
        put(message, out, at,
            parts->text_bytes - at < BLOCK_BYTES ? sum(text, reference_encrypt(key, offset))
                                                 : masked_encrypt(key, offset, text));
    }
    return sum(hash, reference_encrypt(key, sum(sum(checksum, offset), model_doubled(l_star))));
}

/* a * b / x^128 in POLYVAL's own field, so that it shares nothing with the way through GHASH. */
static block polyval_dot(block a, block b)
{
    uint64_t low = 0, high = 0;

    for (size_t bit = 0; bit < 128; bit++) {
        if (b.bytes[bit / 8] >> bit % 8 & 1) {
            low ^= load_le64(a.bytes);
            high ^= load_le64(a.bytes + 8);
        }

        /* The modulus is x^128 + x^127 + x^126 + x^121 + 1. */
        uint64_t modulus_over_x = low & 1 ? UINT64_C(0xe1) << 56 : 0;

        low = low >> 1 | high << 63;
        high = high >> 1 ^ modulus_over_x;
    }
    return (block){.whole = block_from_le(low, high)};
}

static block polyval(block h, block hash, const uint8_t *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += BLOCK_BYTES)
        hash = polyval_dot(sum(hash, block_at(data, bytes, at)), h);
    return hash;
}

static block gcm_siv(const struct model_message *message, const struct reference_key *key,
                     uint8_t *out)
{
    const struct reference_message *parts = &message->parts;
    block lengths = {.whole = block_from_le(8 * parts->aad_bytes, 8 * parts->text_bytes)};
    struct reference_key message_key;
    uint8_t derived[48];

    for (size_t i = 0; i < 6; i++) {
        block input = {.bytes = {(uint8_t)i}};

        memcpy(input.bytes + 4, parts->iv, 12);
        memcpy(derived + 8 * i, reference_encrypt(key, input).bytes, 8);
    }
    reference_expand_key(&message_key, derived + BLOCK_BYTES, message->aes_key_bytes);

    block h = block_at(derived, BLOCK_BYTES, 0);
    block hash = polyval(h, (block){0}, parts->aad, parts->aad_bytes);

    hash = polyval(h, hash, parts->plaintext, parts->text_bytes);
    hash = sum(polyval(h, hash, lengths.bytes, BLOCK_BYTES), iv_of(message));
    hash.bytes[15] &= 0x7f;

    block tag = reference_encrypt(&message_key, hash), counter = tag;

    counter.bytes[15] |= 0x80;
    for (size_t at = 0; at < parts->text_bytes; at += BLOCK_BYTES) {
        put(message, out, at, sum(text_at(message, at), reference_encrypt(&message_key, counter)));
        store_le32(counter.bytes, load_le32(counter.bytes) + 1);
    }
    return tag;
}

/* RFC 3394, section 2.2.1, and RFC 5649, section 4.1. With no IV it takes their constants. */
static block wrap(const struct mode *mode, const struct reference_message *parts,
                  const struct reference_key *key, uint8_t *out)
{
    block (*aes)(const struct reference_key *, block) =
        mode->wraps_backwards ? reference_decrypt : reference_encrypt;
    size_t n = (parts->text_bytes + 7) / 8;
    block b;

    store_be64(b.bytes, mode->wraps_any_length ? 0xa65959a600000000 | parts->text_bytes
                                               : 0xa6a6a6a6a6a6a6a6);
    memcpy(b.bytes, parts->iv, parts->iv_bytes);
    memset(out + 8 * n, 0, 8);
    memcpy(out + 8, parts->plaintext, parts->text_bytes);
    for (size_t t = 1; t <= (n == 1 ? 1 : 6 * n); t++) {
        uint8_t *r = out + 8 * (1 + (t - 1) % n);

        memcpy(b.bytes + 8, r, 8);
        b = aes(key, b);
        memcpy(r, b.bytes + 8, 8);
        if (n > 1)
            store_be64(b.bytes, load_be64(b.bytes) ^ t);
    }
    memcpy(out, b.bytes, 8);
    return (block){0};
}

block model_seal(const struct mode *mode, const struct model_message *message, uint8_t *ciphertext)
{
    static seal_fn *const seals[MODES] = {
        [MODE_GCM] = gcm, [MODE_CTR] = ctr, [MODE_ECB] = ecb, [MODE_CBC] = cbc,
        [MODE_CFB] = cfb, [MODE_XTS] = xts, [MODE_OCB] = ocb, [MODE_GCM_SIV] = gcm_siv,
    };
    struct reference_key key;

    reference_expand_key(&key, message->key, message->aes_key_bytes);
    if (mode->wraps)
        return wrap(mode, &message->parts, &key, ciphertext);
    if (seals[mode - modes] == NULL)
        tap_bail_out("test/evp/model.c has no formula for %s", mode->name);
    return seals[mode - modes](message, &key, ciphertext);
}
