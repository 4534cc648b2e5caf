#include "rules.h"

#include <openssl/err.h>
#include <stdlib.h>

enum { LONGEST_UNIT = 1 << 24 };

static void make_halves_equal(void)
{
    memcpy(the.key + the.aes_key_bytes, the.key, the.aes_key_bytes);
    work_out_message(0, TEXT_BYTES);
}

static void equal_halves_only_decrypt(void)
{
    make_halves_equal();
    FAILS(init(ENCRYPTING, the.key, the.iv), PROV_R_XTS_DUPLICATED_KEYS);
    WORKS(init(DECRYPTING, the.key, the.iv) && message_comes_out_right(DECRYPTING));
    for (size_t at = 0; at < the.key_bytes; at++) {
        the.key[at] ^= 0x10;
        WORKS(init(ENCRYPTING, the.key, the.iv));
        the.key[at] ^= 0x10;
    }
}

/* Programs set each sector's number through one helper, whose init may name either direction. */
static void a_key_works_the_way_of_the_init_that_brought_it(void)
{
    for (enum way way = DECRYPTING; way <= ENCRYPTING; way++) {
        const uint8_t *in = way == ENCRYPTING ? the.plaintext : the.ciphertext;

        WORKS(init(way, NULL, the.aad) && init(way, the.key, NULL) && init(!way, NULL, the.iv));
        WORKS(update(the.out, in, 64));
        HOLDS(same(the.out, way == ENCRYPTING ? the.ciphertext : the.plaintext, 64));
    }
}

static void equal_halves_cannot_be_turned_round(void)
{
    make_halves_equal();
    WORKS(init(DECRYPTING, the.key, the.iv) && init(ENCRYPTING, NULL, the.iv));
    WORKS(update(the.out, the.ciphertext, 64) && same(the.out, the.plaintext, 64));
}

static void the_tweak_never_advances(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && message_comes_out_right(ENCRYPTING));
    WORKS(cipher(the.out, the.plaintext, TEXT_BYTES) && same(the.out, the.ciphertext, TEXT_BYTES));
    WORKS(reads_as("updated-iv", the.iv, BLOCK_BYTES) && reads_as("iv", the.iv, BLOCK_BYTES));
}

/* As through EVP_CIPHER_CTX_iv_noconst. The pointer outlasts an init. */
static void a_tweak_written_in_place_counts(void)
{
    uint8_t *tweak = NULL, *original = NULL;

    WORKS(init(ENCRYPTING, the.key, the.aad));
    WORKS(get_typed("iv", OSSL_PARAM_OCTET_PTR, &original, BLOCK_BYTES));
    WORKS(get_typed("updated-iv", OSSL_PARAM_OCTET_PTR, &tweak, BLOCK_BYTES));
    for (int turn = 0; turn < 2 && tweak != NULL && original != NULL; turn++) {
        memcpy(tweak, the.iv, BLOCK_BYTES);
        if (turn == 1)
            memcpy(original, the.iv, BLOCK_BYTES);
        WORKS(message_comes_out_right(ENCRYPTING) && init(ENCRYPTING, NULL, the.aad));
    }
}

static void expect_refusal(uint8_t *out, const uint8_t *in, size_t bytes)
{
    FAILS(update(out, in, bytes), PROV_R_CIPHER_OPERATION_FAILED);
    FAILS(cipher(out, in, bytes), SILENTLY);
    WORKS(final() && written == 0 && output_is_untouched());
}

static void a_unit_needs_a_key_an_iv_buffers_and_a_block(void)
{
    WORKS(init(ENCRYPTING, NULL, the.iv));
    expect_refusal(the.out, the.plaintext, 16);
    new_context();
    WORKS(init(ENCRYPTING, the.key, NULL));
    expect_refusal(the.out, the.plaintext, 16);
    WORKS(init(ENCRYPTING, NULL, the.iv));
    expect_refusal(NULL, the.plaintext, 16);
    expect_refusal(the.out, NULL, 16);
    expect_refusal(the.out, the.plaintext, 15);
    expect_refusal(the.out, the.plaintext, 0);
}

static void a_unit_has_at_most_2_to_the_24_bytes(void)
{
    static bool has_passed_longest;

    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(cipher(the.out, the.out, LONGEST_UNIT + 1), PROV_R_XTS_DATA_UNIT_IS_TOO_LARGE);
    HOLDS(!update(the.out, the.out, LONGEST_UNIT + 1) && output_is_untouched());
    HOLDS(ERR_GET_REASON(ERR_get_error()) == PROV_R_XTS_DATA_UNIT_IS_TOO_LARGE);
    HOLDS(ERR_GET_REASON(ERR_get_error()) == PROV_R_CIPHER_OPERATION_FAILED);
    if (is_fastaes() && !has_passed_longest && !is_light_run()) {
        uint8_t *unit = calloc(LONGEST_UNIT, 1);

        WORKS(unit != NULL && update(unit, unit, LONGEST_UNIT) && written == LONGEST_UNIT);
        free(unit);
        has_passed_longest = true;
    }
}

static void padding_and_num_cannot_be_set(void)
{
    WORKS(set_number("padding", 0) && set_number("num", 3));
    HOLDS(number("padding") == 1 && number("num") == 0);
}

const struct rule xts_rules[] = {
    RULE(equal_halves_only_decrypt, IN_XTS),
    RULE(a_key_works_the_way_of_the_init_that_brought_it, IN_XTS),
    RULE(equal_halves_cannot_be_turned_round, IN_XTS),
    RULE(the_tweak_never_advances, IN_XTS),
    RULE(a_tweak_written_in_place_counts, IN_XTS),
    RULE(a_unit_needs_a_key_an_iv_buffers_and_a_block, IN_XTS),
    RULE(a_unit_has_at_most_2_to_the_24_bytes, IN_XTS),
    RULE(padding_and_num_cannot_be_set, IN_XTS),
    {NULL, NULL, 0},
};
