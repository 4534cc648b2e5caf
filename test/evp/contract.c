/* Runs the rules on every kernel, and on the default provider to show that they are its rules. */
#include "rules.h"
#include "seeded.h"
#include "tap.h"

#include <openssl/err.h>

struct fixture the;

static bool rule_holds;

void judge(bool holds, const char *text, const char *file, int line)
{
    if (!holds && rule_holds)
        tap_note("%s:%d: with AES-%zu-%s: %s", file, line, 8 * the.key_bytes,
                 the.is_gcm ? "GCM" : "CTR", text);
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
    struct reference_message message = {the.iv,       the.aad,   the.plaintext,
                                        the.iv_bytes, aad_bytes, text_bytes};
    struct reference_key key;
    block counter = {.whole = block_from_bytes(the.iv, BLOCK_BYTES)};

    reference_expand_key(&key, the.key, the.key_bytes);
    if (the.is_gcm) {
        block tag = reference_gcm_seal(&key, &message, the.ciphertext);

        memcpy(the.tag, tag.bytes, TAG_BYTES);
    } else {
        reference_ctr(&key, &counter, BLOCK_BYTES, the.plaintext, the.ciphertext, text_bytes);
    }
}

bool init(enum way way, const uint8_t *key, const uint8_t *iv)
{
    return init_with(way, key, key != NULL ? the.key_bytes : 0, iv, iv != NULL ? the.iv_bytes : 0,
                     NULL);
}

bool has_tag(const uint8_t *tag)
{
    uint8_t read[TAG_BYTES];

    return get_octets("tag", read, TAG_BYTES) && returned == TAG_BYTES &&
           same(read, tag, TAG_BYTES);
}

bool message_comes_out_right(enum way way)
{
    uint8_t out[TEXT_BYTES];

    if (the.is_gcm && !(update(NULL, the.aad, AAD_BYTES) && written == AAD_BYTES &&
                        (way == ENCRYPTING || set_octets("tag", the.tag, TAG_BYTES))))
        return false;
    return update(out, way == ENCRYPTING ? the.plaintext : the.ciphertext, TEXT_BYTES) &&
           written == TEXT_BYTES &&
           same(out, way == ENCRYPTING ? the.ciphertext : the.plaintext, TEXT_BYTES) && final() &&
           written == 0 && (!the.is_gcm || way == DECRYPTING || has_tag(the.tag));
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

static void check_with(const struct rule *rule, const struct library *library, bool is_gcm,
                       size_t key_bytes)
{
    uint64_t seed = key_bytes;

    the = (struct fixture){library, direct_select(library, is_gcm ? "GCM" : "CTR", key_bytes),
                           is_gcm, key_bytes, .iv_bytes = is_gcm ? 12 : BLOCK_BYTES};
    seeded_fill(&seed, the.key, sizeof the.key);
    seeded_fill(&seed, the.iv, sizeof the.iv);
    seeded_fill(&seed, the.aad, sizeof the.aad);
    seeded_fill(&seed, the.plaintext, sizeof the.plaintext);
    memset(the.out, FILLER, sizeof the.out);
    work_out_message(AAD_BYTES, TEXT_BYTES);
    ERR_clear_error();
    new_context();
    rule->check();
    free_context();
}

static void check_rule(const struct rule *rule, const struct library *library)
{
    if (library->kernel == NULL && (rule->scope & OURS_ONLY) != 0)
        return;
    rule_holds = true;
    for (size_t key_bytes = 16; key_bytes <= 32; key_bytes += 8) {
        if ((rule->scope & IN_CTR) != 0)
            check_with(rule, library, false, key_bytes);
        if ((rule->scope & IN_GCM) != 0)
            check_with(rule, library, true, key_bytes);
    }
    tap_ok(rule_holds, "%s: %s", library->label, rule->name);
}

static void test_library(const struct library *library)
{
    const struct rule *tables[] = {common_rules, ctr_rules, gcm_rules, tls_rules};

    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        for (const struct rule *rule = tables[i]; rule->check != NULL; rule++)
            check_rule(rule, library);
}

int main(void)
{
    with_default_library(test_library);
    for_each_library(test_library);
    return tap_done();
}
