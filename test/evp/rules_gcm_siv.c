#include "rules.h"

static void all_text_comes_in_one_update(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(get_octets("tag", the.out, TAG_BYTES), PROV_R_FAILED_TO_SET_PARAMETER);
    WORKS(update(NULL, the.aad, 3) && update(NULL, the.aad + 3, AAD_BYTES - 3));
    WORKS(cipher(the.out, the.plaintext, TEXT_BYTES) && has_tag(the.tag));
    WORKS(update(NULL, the.aad, 3) && final() && final() && has_tag(the.tag));
    FAILS(get_octets("tag", the.out, 15), PROV_R_FAILED_TO_SET_PARAMETER);
    FAILS(update(the.out, the.aad, 1), SILENTLY);
    FAILS(get_octets("tag", the.out, TAG_BYTES), PROV_R_FAILED_TO_SET_PARAMETER);
    FAILS(final(), SILENTLY);
    HOLDS(same(the.out, the.ciphertext, TEXT_BYTES));
}

static void with_speed_each_update_is_a_message(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && set_number("speed", 1));
    WORKS(update(NULL, the.aad, AAD_BYTES) && update(the.out, the.iv, 40));
    WORKS(update(the.out, the.plaintext, TEXT_BYTES) && has_tag(the.tag));
}

static void the_tag_comes_first_and_is_checked_last(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && set_octets("tag", the.aad, TAG_BYTES));
    WORKS(init(DECRYPTING, NULL, NULL));
    FAILS(set_octets("tag", the.tag, 12), PROV_R_FAILED_TO_GET_PARAMETER);
    WORKS(set_octets("tag", the.tag, TAG_BYTES) && init(DECRYPTING, the.key, the.iv));
    WORKS(update(NULL, the.aad, AAD_BYTES - 1) && update(the.out, the.ciphertext, TEXT_BYTES));
    FAILS(final(), SILENTLY);
    HOLDS(same(the.out, the.plaintext, TEXT_BYTES));
    FAILS(get_octets("tag", the.out, TAG_BYTES), PROV_R_FAILED_TO_SET_PARAMETER);
}

static void every_byte_of_the_tag_counts(void)
{
    work_out_message(0, 0);
    for (size_t at = 0; at < TAG_BYTES; at++) {
        the.tag[at] ^= 0x80;
        WORKS(init(DECRYPTING, the.key, the.iv) && set_octets("tag", the.tag, TAG_BYTES));
        FAILS(final(), SILENTLY);
        the.tag[at] ^= 0x80;
    }
}

static void final_alone_is_an_empty_message(void)
{
    static const uint8_t zeros[TAG_BYTES];

    work_out_message(0, 0);
    WORKS(init(ENCRYPTING, the.key, the.iv) && final() && has_tag(the.tag));
    WORKS(init(DECRYPTING, NULL, NULL));
    FAILS(final(), SILENTLY);
    WORKS(init(DECRYPTING, NULL, NULL) && set_octets("tag", zeros, TAG_BYTES));
    FAILS(final(), SILENTLY);
    WORKS(init(DECRYPTING, NULL, NULL) && set_octets("tag", the.tag, TAG_BYTES) && final());
}

static void each_init_starts_with_no_aad_and_empty_aad_changes_nothing(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && message_comes_out_right(ENCRYPTING));
    WORKS(init(ENCRYPTING, NULL, NULL));
    FAILS(get_octets("tag", the.out, TAG_BYTES), PROV_R_FAILED_TO_SET_PARAMETER);
    WORKS(update(NULL, the.aad, AAD_BYTES) && update(NULL, the.aad, 0));
    WORKS(update(the.out, the.plaintext, TEXT_BYTES) && has_tag(the.tag));
}

static void empty_aad_may_be_a_null_pointer(void)
{
    work_out_message(0, TEXT_BYTES);
    WORKS(init(ENCRYPTING, the.key, the.iv) && update(NULL, NULL, 0));
    WORKS(update(the.out, the.plaintext, TEXT_BYTES) && final() && has_tag(the.tag));
    WORKS(init(DECRYPTING, NULL, NULL) && set_octets("tag", the.tag, TAG_BYTES));
    WORKS(update(NULL, NULL, 0) && update(the.out, the.ciphertext, TEXT_BYTES) && final());
    HOLDS(same(the.out, the.plaintext, TEXT_BYTES));
}

static void a_message_needs_a_nonce_and_sane_lengths(void)
{
    WORKS(init(ENCRYPTING, the.key, NULL));
    FAILS(update(the.out, the.plaintext, 16), PROV_R_CIPHER_OPERATION_FAILED);
    WORKS(init(ENCRYPTING, NULL, the.iv));
    FAILS(update(the.out, the.plaintext, (size_t)-1), SILENTLY);
    if (sizeof(size_t) == sizeof(uint64_t)) {
        size_t too_long = (size_t)((UINT64_C(1) << 36) + 1);

        FAILS(update(NULL, the.aad, too_long), SILENTLY);
        FAILS(update(the.out, the.plaintext, too_long), SILENTLY);
    }
    HOLDS(output_is_untouched());
}

static void a_tag_with_no_data_is_only_a_length(void)
{
    WORKS(init(DECRYPTING, the.key, the.iv) && set_octets("tag", NULL, TAG_BYTES));
    WORKS(number("taglen") == TAG_BYTES && message_comes_out_right(DECRYPTING));
}

const struct rule gcm_siv_rules[] = {
    RULE(all_text_comes_in_one_update, IN_GCM_SIV),
    RULE(with_speed_each_update_is_a_message, IN_GCM_SIV),
    RULE(the_tag_comes_first_and_is_checked_last, IN_GCM_SIV),
    RULE(every_byte_of_the_tag_counts, IN_GCM_SIV),
    RULE(final_alone_is_an_empty_message, IN_GCM_SIV | OURS_ONLY),
    RULE(each_init_starts_with_no_aad_and_empty_aad_changes_nothing, IN_GCM_SIV | OURS_ONLY),
    RULE(empty_aad_may_be_a_null_pointer, IN_GCM_SIV | OURS_ONLY),
    RULE(a_message_needs_a_nonce_and_sane_lengths, IN_GCM_SIV | OURS_ONLY),
    RULE(a_tag_with_no_data_is_only_a_length, IN_GCM_SIV | OURS_ONLY),
    {NULL, NULL, 0},
};
