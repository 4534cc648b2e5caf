/* Buffering and padding in ECB and CBC. */
#include "rules.h"

#include <openssl/err.h>

static void update_writes_whole_blocks_and_nothing_more(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    WORKS(update(the.out, the.plaintext, 15) && written == 0 && output_is_untouched());
    WORKS(update(NULL, NULL, 0) && written == 0);
    WORKS(update(the.out, the.plaintext + 15, 20) && written == 32);
    HOLDS(same(the.out, the.ciphertext, 32) && is_all(FILLER, the.out + 32, 32));
}

static void decryption_holds_the_last_block_back(void)
{
    WORKS(init(DECRYPTING, the.key, the.iv));
    WORKS(update(the.out, the.ciphertext, 32) && written == 16 && the.out[16] == FILLER);
    WORKS(update(the.out + 16, the.ciphertext + 32, 0) && written == 0);
    WORKS(update(the.out + 16, the.ciphertext + 32, 1) && written == 16);
    WORKS(update(the.out + 32, the.ciphertext + 33, 15) && written == 0);
    HOLDS(same(the.out, the.plaintext, 32) && is_all(FILLER, the.out + 32, 32));
}

static void turning_padding_off_releases_that_block(void)
{
    for (int by_final = 0; by_final <= 1; by_final++) {
        memset(the.out, FILLER, BLOCK_BYTES);
        WORKS(set_number("padding", 1) && init(DECRYPTING, the.key, the.iv));
        WORKS(update(the.out, the.ciphertext, 16) && written == 0 && set_number("padding", 0));
        WORKS((by_final ? final_into(the.out) : update(the.out, NULL, 0)) && written == 16);
        HOLDS(same(the.out, the.plaintext, 16));
    }
}

static void every_length_of_padding_is_added_and_removed(void)
{
    for (size_t bytes = 0; bytes < BLOCK_BYTES; bytes++) {
        work_out_message(0, bytes);
        WORKS(init(ENCRYPTING, the.key, the.iv) && update(the.out, the.plaintext, bytes));
        WORKS(final_into(the.out) && written == 16 && same(the.out, the.ciphertext, 16));
        memset(the.out, FILLER, BLOCK_BYTES);
        WORKS(init(DECRYPTING, the.key, the.iv) && update(the.out, the.ciphertext, 16));
        WORKS(final_into(the.out) && written == bytes && same(the.out, the.plaintext, bytes));
        HOLDS(is_all(FILLER, the.out + bytes, 32));
    }
}

static void expect_wrong_padding(size_t filler, size_t at, size_t value)
{
    memset(the.plaintext, (int)filler, BLOCK_BYTES);
    the.plaintext[at] = (uint8_t)value;
    work_out_message(0, BLOCK_BYTES);
    WORKS(init(DECRYPTING, the.key, the.iv) && update(the.out, the.ciphertext, 16));
    FAILS(final_into(the.out), PROV_R_BAD_DECRYPT);
    HOLDS(output_is_untouched());
}

static void wrong_padding_writes_nothing(void)
{
    static const size_t impossible[] = {0, 17, 32, 129, 255};

    for (size_t i = 0; i < sizeof impossible / sizeof *impossible; i++)
        expect_wrong_padding(impossible[i], 0, impossible[i]);
    for (size_t length = 2; length <= BLOCK_BYTES; length++)
        for (size_t at = BLOCK_BYTES - length; at < BLOCK_BYTES - 1; at++)
            expect_wrong_padding(length, at, length ^ 1 << at % 8);
}

/* Ruby puts any detail into its exception's message, which programs compare with "bad decrypt". */
static void wrong_padding_is_reported_with_no_detail(void)
{
    const char *detail = NULL;

    memset(the.plaintext, 0, BLOCK_BYTES);
    work_out_message(0, BLOCK_BYTES);
    WORKS(init(DECRYPTING, the.key, the.iv) && update(the.out, the.ciphertext, 16));
    HOLDS(!final_into(the.out) && ERR_peek_last_error_data(&detail, NULL) != 0 && *detail == 0);
}

static void a_partial_last_block_can_still_be_completed(void)
{
    WORKS(init(DECRYPTING, the.key, the.iv));
    FAILS(final_into(the.out), PROV_R_WRONG_FINAL_BLOCK_LENGTH);
    WORKS(set_number("padding", 0) && final() && written == 0);
    for (enum way way = DECRYPTING; way <= ENCRYPTING; way++) {
        const uint8_t *in = way == ENCRYPTING ? the.plaintext : the.ciphertext;

        WORKS(init(way, the.key, the.iv) && update(the.out, in, 7));
        FAILS(final_into(the.out), PROV_R_WRONG_FINAL_BLOCK_LENGTH);
        WORKS(update(the.out, in + 7, 9) && written == 16 && final() && written == 0);
        HOLDS(same(the.out, way == ENCRYPTING ? the.ciphertext : the.plaintext, 16));
    }
}

static void final_neither_rewinds_nor_closes(void)
{
    memset(the.plaintext, 16, 32);
    work_out_message(0, 48);
    WORKS(init(ENCRYPTING, the.key, the.iv) && final_into(the.out) && final_into(the.out + 16));
    WORKS(update(the.out + 32, the.plaintext + 32, 16) && same(the.out, the.ciphertext, 48));
}

static void cipher_is_raw_and_leaves_the_buffer_alone(void)
{
    WORKS(init(DECRYPTING, the.key, the.iv) && update(the.out, the.ciphertext + 32, 5));
    WORKS(cipher(the.out, the.ciphertext, 32) && written == 32);
    WORKS(update(the.out + 32, the.ciphertext + 37, 12) && written == 16);
    HOLDS(same(the.out, the.plaintext, 48));
}

/* OpenSSL does so on x86-64. On AArch64 it encrypts the partial block too, beyond the input. */
static void cipher_passes_over_a_partial_block(void)
{
    WORKS(init(ENCRYPTING, the.key, NULL) && cipher(the.out, the.plaintext, 21) && written == 21);
    HOLDS(same(the.out, the.ciphertext, 16) && is_all(FILLER, the.out + 16, 32));
}

static void cipher_refuses_a_partial_block(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(cipher(the.out, the.plaintext, 21), PROV_R_CIPHER_OPERATION_FAILED);
    HOLDS(output_is_untouched());
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void final_needs_a_buffer_for_what_it_writes(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(final(), PROV_R_CIPHER_OPERATION_FAILED);
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void any_iv_is_ignored(void)
{
    WORKS(init_with(ENCRYPTING, the.key, the.key_bytes, the.iv, 7, NULL));
    WORKS(get_octets("iv", the.out, 16) && returned == 0 && message_comes_out_right(ENCRYPTING));
}

static void updated_iv_is_the_last_block_processed(void)
{
    WORKS(init(DECRYPTING, the.key, the.iv) && reads_as("updated-iv", the.iv, 16));
    WORKS(update(the.out, the.ciphertext, 48) && reads_as("updated-iv", the.ciphertext + 16, 16));
    WORKS(init(ENCRYPTING, the.key, NULL) && update(the.out, the.plaintext, 40));
    WORKS(reads_as("updated-iv", the.ciphertext + 16, 16) && reads_as("iv", the.iv, 16));
}

static void num_is_stored_until_an_init_and_has_no_effect(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && set_number("num", 15) && number("num") == 15);
    WORKS(message_comes_out_right(ENCRYPTING));
    if (is_fastaes())
        FAILS(set_number("num", 16), PROV_R_FAILED_TO_GET_PARAMETER);
    WORKS(set_number("padding", 0) && init(ENCRYPTING, NULL, NULL));
    HOLDS(number("num") == 0 && number("padding") == 0);
}

const struct rule block_rules[] = {
    RULE(update_writes_whole_blocks_and_nothing_more, IN_BLOCK_MODES),
    RULE(decryption_holds_the_last_block_back, IN_BLOCK_MODES),
    RULE(turning_padding_off_releases_that_block, IN_BLOCK_MODES),
    RULE(every_length_of_padding_is_added_and_removed, IN_BLOCK_MODES),
    RULE(wrong_padding_writes_nothing, IN_BLOCK_MODES),
    RULE(wrong_padding_is_reported_with_no_detail, IN_BLOCK_MODES),
    RULE(a_partial_last_block_can_still_be_completed, IN_BLOCK_MODES),
    RULE(final_neither_rewinds_nor_closes, IN_BLOCK_MODES),
    RULE(cipher_is_raw_and_leaves_the_buffer_alone, IN_BLOCK_MODES),
    RULE(cipher_passes_over_a_partial_block, IN_ECB | OURS_ONLY),
    RULE(cipher_refuses_a_partial_block, IN_CBC | OURS_ONLY),
    RULE(final_needs_a_buffer_for_what_it_writes, IN_BLOCK_MODES | OURS_ONLY),
    RULE(any_iv_is_ignored, IN_ECB),
    RULE(updated_iv_is_the_last_block_processed, IN_CBC),
    RULE(num_is_stored_until_an_init_and_has_no_effect, IN_BLOCK_MODES),
    {NULL, NULL, 0},
};
