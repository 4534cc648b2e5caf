#include "rules.h"

#include <openssl/err.h>

static bool set_tag_length(size_t bytes)
{
    return set_octets("tag", NULL, bytes);
}

static void expect_silent_refusal(void)
{
    FAILS(update(the.out, the.plaintext, 16), SILENTLY);
    FAILS(update(the.out, the.plaintext, 0), SILENTLY);
    FAILS(final_into(the.out), SILENTLY);
    HOLDS(output_is_untouched());
}

static void a_message_needs_a_key_and_a_live_iv(void)
{
    WORKS(init(ENCRYPTING, NULL, the.iv));
    expect_silent_refusal();
    WORKS(init(ENCRYPTING, the.key, NULL) && message_comes_out_right(ENCRYPTING));
    expect_silent_refusal();
    WORKS(init(ENCRYPTING, the.key, NULL));
    expect_silent_refusal();
}

static void every_length_of_nonce_and_tag_counts(void)
{
    FAILS(set_number("ivlen", 0), SILENTLY);
    FAILS(set_number("ivlen", 16), SILENTLY);
    FAILS(init_with(ENCRYPTING, NULL, 0, the.iv, 16, NULL), PROV_R_INVALID_IV_LENGTH);
    FAILS(set_tag_length(17), PROV_R_INVALID_TAG_LENGTH);
    for (the.tag_bytes = 1; the.tag_bytes <= TAG_BYTES; the.tag_bytes++) {
        enum way way = the.tag_bytes % 2 == 0 ? ENCRYPTING : DECRYPTING;

        the.iv_bytes = 1 + (the.tag_bytes + the.key_bytes) % 15;
        work_out_message(AAD_BYTES, TEXT_BYTES);
        WORKS(init(way, the.key, the.iv) && set_tag_length(the.tag_bytes));
        WORKS(message_comes_out_right(way) && number("taglen") == (int64_t)the.tag_bytes);
    }
    WORKS(init(ENCRYPTING, the.key, the.iv) && set_tag_length(0));
    expect_silent_refusal();
}

/* They share an encrypted block, which must follow the key and the tag's length as well. */
static void neighbouring_nonces_are_told_apart(void)
{
    WORKS(init(ENCRYPTING, the.key, NULL));
    for (size_t turn = 0; turn < 80; turn++) {
        the.iv[11]++;
        the.key[0] ^= turn == 70;
        the.tag_bytes -= turn == 75;
        work_out_message(AAD_BYTES, TEXT_BYTES);
        WORKS(init(ENCRYPTING, turn == 70 ? the.key : NULL, the.iv));
        WORKS(set_tag_length(the.tag_bytes) && message_comes_out_right(ENCRYPTING));
    }
}

static void aad_and_text_interleave_and_whole_blocks_are_reported(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    WORKS(update(the.out, the.plaintext, 20) && written == 16 && the.out[16] == FILLER);
    WORKS(update(NULL, the.aad, 5) && written == 0);
    WORKS(update(the.out + 16, the.plaintext + 20, 80) && written == 80);
    WORKS(update(NULL, the.aad + 5, 16) && written == 16);
    WORKS(final_into(the.out + 96) && written == 4 && the.out[TEXT_BYTES] == FILLER);
    HOLDS(same(the.out, the.ciphertext, TEXT_BYTES) && has_tag(the.tag) && has_tag(the.tag));
}

static void a_tag_has_exactly_the_length_that_was_set(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && message_comes_out_right(ENCRYPTING));
    FAILS(get_octets("tag", the.out, 15), PROV_R_INVALID_TAG_LENGTH);
    FAILS(set_octets("tag", the.tag, 16), ERR_R_PASSED_INVALID_ARGUMENT);
    WORKS(init(DECRYPTING, the.key, the.iv));
    FAILS(get_octets("tag", the.out, 16), PROV_R_INVALID_TAG_LENGTH);
    FAILS(set_octets("tag", the.tag, 15), PROV_R_INVALID_TAG_LENGTH);
    FAILS(set_number("tag", 16), PROV_R_FAILED_TO_GET_PARAMETER);
}

static bool decrypt_up_to_final(void)
{
    return init(DECRYPTING, the.key, the.iv) && update(NULL, the.aad, AAD_BYTES) &&
           update(the.out, the.ciphertext, TEXT_BYTES);
}

static void a_wrong_tag_is_silent_and_another_may_be_tried(void)
{
    WORKS(decrypt_up_to_final());
    for (size_t at = 0; at < TAG_BYTES; at++) {
        the.tag[at] ^= 1;
        WORKS(set_octets("tag", the.tag, TAG_BYTES));
        FAILS(final_into(the.out + 96), SILENTLY);
        the.tag[at] ^= 1;
    }
    WORKS(set_octets("tag", the.tag, TAG_BYTES) && final_into(the.out + 96) && written == 0);
    HOLDS(same(the.out, the.plaintext, TEXT_BYTES));
    WORKS(decrypt_up_to_final() && final_into(the.out + 96)); /* the tag survives an init */
}

/* The nonce block has taken the old length by then, so this is the start of the longer tag. */
static void a_tag_length_that_is_set_late_cuts_the_tag(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && update(NULL, the.aad, AAD_BYTES));
    WORKS(update(the.out, the.plaintext, TEXT_BYTES) && set_tag_length(12));
    the.tag_bytes = 12;
    WORKS(final_into(the.out + 96) && has_tag(the.tag));
    new_context();
    WORKS(decrypt_up_to_final() && set_tag_length(12) && set_octets("tag", the.aad, 12));
    FAILS(final_into(the.out + 96), SILENTLY);
    WORKS(set_tag_length(0));
    FAILS(final_into(the.out + 96), SILENTLY);
    WORKS(set_tag_length(12) && set_octets("tag", the.tag, 12) && final_into(the.out + 96));
    HOLDS(same(the.out, the.plaintext, TEXT_BYTES));
}

/* With no offset from a nonce, the first block is masked by L_0 alone. */
static void a_new_key_starts_a_running_message_again(void)
{
    struct reference_key key;

    reference_expand_key(&key, the.key, the.key_bytes);

    block mask = model_doubled(model_doubled(reference_encrypt(&key, (block){0})));
    block first = reference_encrypt(&key, (block){.whole = mask.whole ^ load_block(the.plaintext)});

    first.whole ^= mask.whole;
    WORKS(init(ENCRYPTING, the.plaintext, the.iv) && update(the.out, the.aad, AAD_BYTES));
    WORKS(init(ENCRYPTING, the.key, NULL) && update(the.out, the.plaintext, BLOCK_BYTES));
    HOLDS(same(the.out, first.bytes, BLOCK_BYTES));
}

static void text_goes_on_behind_a_partial_block_of_cipher(void)
{
    uint8_t *back = the.out + LONGEST_IV;

    WORKS(init(ENCRYPTING, the.key, the.iv) && update(NULL, the.aad, AAD_BYTES));
    WORKS(cipher(the.out, the.plaintext, 13) && cipher(the.out + 13, the.plaintext + 13, 48));
    WORKS(final_into(back) && get_octets("tag", the.tag, TAG_BYTES));
    WORKS(init(DECRYPTING, the.key, the.iv) && update(NULL, the.aad, AAD_BYTES));
    WORKS(cipher(back, the.out, 13) && cipher(back + 13, the.out + 13, 48));
    WORKS(set_octets("tag", the.tag, TAG_BYTES) && final_into(the.out));
    HOLDS(same(back, the.plaintext, 61));
}

static void an_init_with_no_iv_drops_both_buffers(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    WORKS(update(NULL, the.iv, 5) && update(the.out, the.iv, 7) && init(ENCRYPTING, NULL, NULL));
    WORKS(message_comes_out_right(ENCRYPTING));
    WORKS(reads_as("iv", the.iv, 12) && reads_as("updated-iv", the.iv, 12));
    FAILS(get_octets("iv", the.out, 11), PROV_R_INVALID_IV_LENGTH);
}

static void cipher_is_unbuffered_and_starts_and_ends_a_message(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && cipher(NULL, the.aad, 5) && written == 5);
    WORKS(cipher(the.out, the.plaintext, 32) && cipher(the.out + 32, the.plaintext + 32, 68));
    HOLDS(written == 68 && same(the.out, the.ciphertext, TEXT_BYTES));
    WORKS(update(NULL, the.aad + 5, 16) && cipher(NULL, NULL, 0) && has_tag(the.tag));
    WORKS(get_octets("tag", NULL, 0) && returned == TAG_BYTES);
}

const struct rule ocb_rules[] = {
    RULE(a_message_needs_a_key_and_a_live_iv, IN_OCB),
    RULE(every_length_of_nonce_and_tag_counts, IN_OCB),
    RULE(neighbouring_nonces_are_told_apart, IN_OCB),
    RULE(aad_and_text_interleave_and_whole_blocks_are_reported, IN_OCB),
    RULE(a_tag_has_exactly_the_length_that_was_set, IN_OCB),
    RULE(a_wrong_tag_is_silent_and_another_may_be_tried, IN_OCB),
    RULE(a_tag_length_that_is_set_late_cuts_the_tag, IN_OCB),
    RULE(a_new_key_starts_a_running_message_again, IN_OCB),
    RULE(text_goes_on_behind_a_partial_block_of_cipher, IN_OCB),
    RULE(an_init_with_no_iv_drops_both_buffers, IN_OCB),
    RULE(cipher_is_unbuffered_and_starts_and_ends_a_message, IN_OCB | OURS_ONLY),
    {NULL, NULL, 0},
};
