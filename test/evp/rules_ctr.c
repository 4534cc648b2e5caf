#include "rules.h"

static void the_counter_carries_throughout_and_wraps(void)
{
    for (size_t ones = 1; ones <= BLOCK_BYTES; ones++)
        for (uint8_t last = 0xf9; last != 0; last++) {
            memset(the.iv + BLOCK_BYTES - ones, 0xff, ones);
            the.iv[BLOCK_BYTES - 1] = last;
            work_out_message(0, TEXT_BYTES);
            WORKS(init(ENCRYPTING, the.key, the.iv) && message_comes_out_right(ENCRYPTING));
        }
}

static void keystream_carries_over_calls_and_finals(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    WORKS(update(the.out, the.plaintext, 3) && final());
    WORKS(cipher(the.out + 3, the.plaintext + 3, 30) && written == 30 && final());
    WORKS(update(the.out + 33, the.plaintext + 33, TEXT_BYTES - 33));
    HOLDS(same(the.out, the.ciphertext, TEXT_BYTES));
}

static bool goes_on_at(size_t offset)
{
    return update(the.out, the.plaintext + offset, 3) && same(the.out, the.ciphertext + offset, 3);
}

static void every_init_skips_to_the_next_block(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && goes_on_at(0) && goes_on_at(3));
    WORKS(init(ENCRYPTING, NULL, NULL) && goes_on_at(16));
    WORKS(init(DECRYPTING, the.key, NULL) && goes_on_at(32));
    FAILS(init_with(ENCRYPTING, NULL, 0, the.iv, 12, NULL), PROV_R_INVALID_IV_LENGTH);
    WORKS(goes_on_at(48));
    WORKS(init(ENCRYPTING, NULL, the.iv) && goes_on_at(0));
}

static void the_position_can_be_read(void)
{
    uint8_t next[BLOCK_BYTES];

    the.iv[BLOCK_BYTES - 1] = 0;
    memcpy(next, the.iv, BLOCK_BYTES);
    next[BLOCK_BYTES - 1] = 3;
    WORKS(init(ENCRYPTING, the.key, the.iv) && number("num") == 0);
    WORKS(reads_as("updated-iv", the.iv, BLOCK_BYTES));
    FAILS(get_octets("iv", the.out, 15), PROV_R_FAILED_TO_SET_PARAMETER);
    FAILS(get_octets("updated-iv", the.out, 15), PROV_R_FAILED_TO_SET_PARAMETER);
    HOLDS(output_is_untouched());
    WORKS(update(the.out, the.plaintext, 37) && number("num") == 5);
    WORKS(reads_as("iv", the.iv, BLOCK_BYTES) && reads_as("updated-iv", next, BLOCK_BYTES));
    WORKS(get_octets("updated-iv", NULL, 0) && returned == BLOCK_BYTES);
}

/* As through EVP_CIPHER_CTX_iv_noconst, by a program that forgets to reset `num`. */
static void a_counter_written_in_place_counts_from_the_next_block(void)
{
    uint8_t *counter = NULL;

    WORKS(init(ENCRYPTING, the.key, the.iv) && update(the.out, the.plaintext, 37));
    WORKS(get_typed("updated-iv", OSSL_PARAM_OCTET_PTR, &counter, BLOCK_BYTES));
    if (counter != NULL)
        memcpy(counter, the.iv, BLOCK_BYTES);
    WORKS(update(the.out + 37, the.plaintext + 37, 11) && same(the.out, the.ciphertext, 48));
    WORKS(goes_on_at(0));
}

static void padding_and_use_bits_have_no_effect(void)
{
    HOLDS(number("padding") == 1);
    WORKS(set_number("padding", 0) && number("padding") == 0);
    WORKS(set_number("padding", 7) && number("padding") == 1);
    WORKS(set_number("use-bits", 1) && init(ENCRYPTING, the.key, the.iv));
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void older_releases_let_num_move_within_a_block(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && goes_on_at(0));
    if (default_takes_any_num())
        WORKS(set_number("num", 9) && goes_on_at(9) && set_number("num", 3));
    else
        FAILS(set_number("num", 9), PROV_R_FAILED_TO_GET_PARAMETER);
    WORKS(goes_on_at(3) && set_number("num", 0));
    if (is_fastaes())
        FAILS(set_number("num", 9), PROV_R_FAILED_TO_GET_PARAMETER);
    WORKS(goes_on_at(16));
}

static void tls_decryption_sets_the_mac_aside(void)
{
    const uint8_t *mac = NULL;

    WORKS(set_number("tls-mac-size", 20));
    WORKS(init(DECRYPTING, the.key, the.iv) && message_comes_out_right(DECRYPTING));
    WORKS(set_number("tls-version", 0x303));
    WORKS(init(ENCRYPTING, NULL, the.iv) && message_comes_out_right(ENCRYPTING));
    WORKS(init(DECRYPTING, NULL, the.iv) && update(the.out, the.ciphertext, TEXT_BYTES));
    HOLDS(written == TEXT_BYTES - 20 && same(the.out, the.plaintext, TEXT_BYTES));
    WORKS(get_typed("tls-mac", OSSL_PARAM_OCTET_PTR, &mac, 20));
    HOLDS(mac == the.out + TEXT_BYTES - 20 && returned == 20);
}

static void a_record_shorter_than_its_mac_uses_up_keystream(void)
{
    WORKS(set_number("tls-version", 0x303) && set_number("tls-mac-size", 20));
    WORKS(init(DECRYPTING, the.key, the.iv));
    FAILS(update(the.out, the.ciphertext, 19), SILENTLY);
    WORKS(update(the.out + 19, the.ciphertext + 19, 20) && written == 0);
    HOLDS(same(the.out, the.plaintext, 39));
}

static void aead_parameters_do_nothing(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    WORKS(set_number("ivlen", 12) && number("ivlen") == BLOCK_BYTES);
    WORKS(set_octets("tag", the.aad, 16) && set_octets("tlsaad", the.aad, 13));
    WORKS(set_octets("tlsivfixed", the.aad, 4) && set_octets("tlsivinv", the.aad, 8));
    WORKS(get_octets("tag", the.out, 16) && get_octets("tlsivgen", the.out, 8));
    HOLDS(output_is_untouched());
    WORKS(message_comes_out_right(ENCRYPTING));
}

const struct rule ctr_rules[] = {
    RULE(the_counter_carries_throughout_and_wraps, IN_CTR),
    RULE(keystream_carries_over_calls_and_finals, IN_CTR | IN_FEEDBACK),
    RULE(every_init_skips_to_the_next_block, IN_CTR),
    RULE(the_position_can_be_read, IN_CTR),
    RULE(a_counter_written_in_place_counts_from_the_next_block, IN_CTR),
    RULE(padding_and_use_bits_have_no_effect, IN_CTR | IN_FEEDBACK),
    RULE(older_releases_let_num_move_within_a_block, IN_CTR),
    RULE(tls_decryption_sets_the_mac_aside, IN_CTR | IN_FEEDBACK),
    RULE(a_record_shorter_than_its_mac_uses_up_keystream, IN_CTR | IN_FEEDBACK),
    RULE(aead_parameters_do_nothing, IN_CTR | IN_FEEDBACK),
    {NULL, NULL, 0},
};
