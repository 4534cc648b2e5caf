#include "rules.h"

#include "tap.h"

#include <openssl/err.h>

struct fixture the;
bool rule_holds;

void judge(bool holds, const char *text, const char *file, int line)
{
    if (!holds && rule_holds)
        tap_note("%s:%d: with AES-%zu-%s: %s", file, line, 8 * the.aes_key_bytes, the.mode->name,
                 text);
    rule_holds &= holds;
}

void judge_call(bool succeeded, bool should_succeed, int reason, const char *text, const char *file,
                int line)
{
    unsigned long expected = reason == SILENTLY ? 0 : ERR_PACK(ERR_LIB_PROV, 0, reason);
    unsigned long error = ERR_peek_last_error();
    /* The default provider adds errors of libcrypto's, and some releases leave stray ones. */
    bool queue_is_right =
        is_fastaes() ? error == expected && ERR_get_error() == expected && ERR_get_error() == 0
                     : succeeded || error == expected;

    if (rule_holds && (succeeded != should_succeed || !queue_is_right))
        tap_note("the call %s, with reason %d", succeeded ? "succeeded" : "failed",
                 ERR_GET_REASON(error));
    judge(succeeded == should_succeed && queue_is_right, text, file, line);
    ERR_clear_error();
}

void work_out_message(size_t aad_bytes, size_t text_bytes)
{
    uint8_t padded[TEXT_BYTES + BLOCK_BYTES];
    size_t padding = the.mode->pads ? BLOCK_BYTES - text_bytes % BLOCK_BYTES : 0;
    struct model_message message = {
        the.key,
        the.aes_key_bytes,
        the.tag_bytes,
        {the.iv, the.aad, padded, the.iv_bytes, aad_bytes, text_bytes + padding}};

    memcpy(padded, the.plaintext, text_bytes);
    memset(padded + text_bytes, (int)padding, padding);
    the.ciphertext_bytes = mode_sealed_bytes(the.mode, text_bytes + padding);
    memcpy(the.tag, model_seal(the.mode, &message, the.ciphertext).bytes, TAG_BYTES);
}

bool init(enum way way, const uint8_t *key, const uint8_t *iv)
{
    return init_with(way, key, key != NULL ? the.key_bytes : 0, iv, iv != NULL ? the.iv_bytes : 0,
                     NULL);
}

bool has_tag(const uint8_t *tag)
{
    uint8_t read[TAG_BYTES];

    /* The default provider's OCB does not say how much it wrote. */
    return get_octets("tag", read, the.tag_bytes) && (returned == the.tag_bytes || !is_fastaes()) &&
           same(read, tag, the.tag_bytes);
}

bool message_comes_out_right(enum way way)
{
    bool is_aead = the.tag_bytes != 0, has_blocks = the.mode->feeding == BY_BLOCKS;
    size_t in_bytes = way == ENCRYPTING ? TEXT_BYTES : the.ciphertext_bytes;
    size_t out_bytes = way == ENCRYPTING ? the.ciphertext_bytes : TEXT_BYTES;
    size_t early_bytes = has_blocks ? TEXT_BYTES - TEXT_BYTES % BLOCK_BYTES : out_bytes;
    uint8_t out[TEXT_BYTES + BLOCK_BYTES];

    if (is_aead &&
        !(update(NULL, the.aad, AAD_BYTES) && written == (has_blocks ? BLOCK_BYTES : AAD_BYTES) &&
          (way == ENCRYPTING || set_octets("tag", the.tag, the.tag_bytes))))
        return false;
    return update(out, way == ENCRYPTING ? the.plaintext : the.ciphertext, in_bytes) &&
           written == early_bytes && final_into(has_blocks ? out + early_bytes : NULL) &&
           written == out_bytes - early_bytes &&
           same(out, way == ENCRYPTING ? the.ciphertext : the.plaintext, out_bytes) &&
           (!is_aead || way == DECRYPTING || has_tag(the.tag));
}

bool is_all(uint8_t value, const uint8_t *bytes, size_t count)
{
    return bytes[0] == value && same(bytes, bytes + 1, count - 1);
}

bool reads_as(const char *key, const uint8_t *bytes, size_t count)
{
    uint8_t copy[LONGEST_IV];
    const uint8_t *pointer = NULL;

    return get_octets(key, copy, sizeof copy) && returned == count && same(copy, bytes, count) &&
           get_typed(key, OSSL_PARAM_OCTET_PTR, &pointer, count) && returned == count &&
           pointer != NULL && same(pointer, bytes, count);
}
