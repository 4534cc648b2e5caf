/* GCM's IV states, data and tag. */
#include "rules.h"

enum { REFUSED = PROV_R_CIPHER_OPERATION_FAILED };

static void expect_refusal(void)
{
    memset(the.out, FILLER, sizeof the.out);
    FAILS(update(NULL, the.aad, 1), REFUSED);
    FAILS(update(the.out, the.plaintext, 1), REFUSED);
    FAILS(cipher(the.out, the.plaintext, 1), SILENTLY);
    FAILS(final(), SILENTLY);
    WORKS(update(the.out, the.plaintext, 0) && written == 0);
    WORKS(update(the.out, NULL, 0) && written == 0);
    HOLDS(output_is_untouched());
}

static bool pass_aad_and_text(enum way way)
{
    return update(NULL, the.aad, AAD_BYTES) &&
           update(the.out, way == ENCRYPTING ? the.plaintext : the.ciphertext, TEXT_BYTES);
}

static void a_message_needs_a_key(void)
{
    expect_refusal();
    WORKS(init(ENCRYPTING, NULL, the.iv));
    expect_refusal();
}

static void without_an_iv_only_a_long_one_for_encrypting_is_drawn(void)
{
    WORKS(init(DECRYPTING, the.key, NULL));
    FAILS(get_octets("iv", the.out, 12), SILENTLY);
    expect_refusal();
    WORKS(init(ENCRYPTING, NULL, NULL) && set_number("ivlen", 11));
    expect_refusal();
}

static void a_drawn_iv_is_new_and_can_be_read(void)
{
    for (the.iv_bytes = 12; the.iv_bytes <= LONGEST_IV; the.iv_bytes += 58)
        for (size_t round = 0; round < 2; round++) {
            uint8_t last_word[8];

            memcpy(last_word, the.iv + the.iv_bytes - 8, 8);
            new_context();
            WORKS(init(ENCRYPTING, the.key, NULL) && set_number("ivlen", (int64_t)the.iv_bytes));
            WORKS(pass_aad_and_text(ENCRYPTING) && final());
            WORKS(get_octets("iv", the.iv, the.iv_bytes));
            work_out_message(AAD_BYTES, TEXT_BYTES);
            HOLDS(same(the.out, the.ciphertext, TEXT_BYTES) && has_tag(the.tag));
            HOLDS(!same(last_word, the.iv + the.iv_bytes - 8, 8));
            expect_refusal();
        }
}

static void from_4_0_reading_the_iv_draws_it(void)
{
    WORKS(init(ENCRYPTING, the.key, NULL));
    if (openssl_release() < 400) {
        FAILS(get_octets("iv", the.iv, 12), SILENTLY);
        return;
    }
    WORKS(get_octets("iv", the.iv, 12) && reads_as("updated-iv", the.iv, 12));
    work_out_message(AAD_BYTES, TEXT_BYTES);
    WORKS(message_comes_out_right(ENCRYPTING) && number("iv-generated") == 1);
}

static void iv_generated_tells_of_a_drawn_iv(void)
{
    WORKS(init(ENCRYPTING, the.key, NULL) && number("iv-generated") == 0);
    WORKS(update(NULL, the.aad, 1) && number("iv-generated") == 1);
    WORKS(init(ENCRYPTING, NULL, the.iv) && number("iv-generated") == 0);
    WORKS(set_octets("tlsivfixed", the.iv, 4) && number("iv-generated") == 1);
}

static void a_pending_iv_meets_the_latest_key(void)
{
    the.iv_bytes = 20;
    work_out_message(AAD_BYTES, TEXT_BYTES);
    WORKS(init(ENCRYPTING, the.plaintext, the.iv) && init(ENCRYPTING, the.key, NULL));
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void a_spent_iv_stays_spent_until_one_is_given(void)
{
    for (enum way way = DECRYPTING; way <= ENCRYPTING; way++) {
        WORKS(init(way, the.key, the.iv) && message_comes_out_right(way));
        expect_refusal();
        WORKS(init(way, NULL, NULL) && init(way, the.key, NULL));
        expect_refusal();
        WORKS(init(way, NULL, the.iv) && message_comes_out_right(way));
    }
}

static void only_an_iv_ends_a_running_message(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && update(the.out, the.aad, 7));
    WORKS(init(ENCRYPTING, NULL, the.iv) && update(NULL, the.aad, AAD_BYTES));
    WORKS(init(ENCRYPTING, NULL, NULL) && update(the.out, the.plaintext, 7));
    WORKS(init(ENCRYPTING, NULL, NULL) && update(the.out + 7, the.plaintext + 7, TEXT_BYTES - 7));
    WORKS(final() && has_tag(the.tag) && same(the.out, the.ciphertext, TEXT_BYTES));
}

/* OpenSSL goes on from a counter of zero, whose keystream is the hash key, and masks no tag. */
static void a_new_key_ends_a_running_message(void)
{
    for (enum way way = DECRYPTING; way <= ENCRYPTING; way++) {
        WORKS(init(way, the.plaintext, the.iv) && update(the.out, the.aad, 7));
        WORKS(init(way, the.key, NULL));
        expect_refusal();
        WORKS(init(way, NULL, the.iv) && message_comes_out_right(way));
    }
}

static void an_iv_has_1_to_128_bytes(void)
{
    WORKS(init(ENCRYPTING, the.key, NULL));
    FAILS(init_with(ENCRYPTING, NULL, 0, the.iv, 0, NULL), PROV_R_INVALID_IV_LENGTH);
    FAILS(init_with(ENCRYPTING, NULL, 0, the.iv, 129, NULL), PROV_R_INVALID_IV_LENGTH);
    FAILS(set_number("ivlen", 0), PROV_R_INVALID_IV_LENGTH);
    FAILS(set_number("ivlen", 129), PROV_R_INVALID_IV_LENGTH);
    FAILS(set_number("ivlen", 256 + 12), PROV_R_INVALID_IV_LENGTH);
    for (the.iv_bytes = 1; the.iv_bytes <= LONGEST_IV; the.iv_bytes++) {
        work_out_message(AAD_BYTES, TEXT_BYTES);
        WORKS(init(ENCRYPTING, NULL, the.iv) && message_comes_out_right(ENCRYPTING));
        WORKS(init(DECRYPTING, NULL, NULL) && number("ivlen") == (int64_t)the.iv_bytes);
    }
}

static void only_a_changed_ivlen_spends_the_iv(void)
{
    int length = 16;
    const OSSL_PARAM after_the_iv[] = {OSSL_PARAM_int("ivlen", &length), OSSL_PARAM_END};

    WORKS(init(ENCRYPTING, the.key, the.iv) && set_number("ivlen", 12));
    WORKS(message_comes_out_right(ENCRYPTING));
    if (default_keeps_a_resized_iv())
        return;
    WORKS(init(ENCRYPTING, NULL, the.iv) && set_number("ivlen", 13) && set_number("ivlen", 12));
    expect_refusal();
    WORKS(init_with(ENCRYPTING, NULL, 0, the.iv, 12, after_the_iv) && number("ivlen") == 16);
    expect_refusal();
}

static void the_counter_wraps_in_32_bits(void)
{
    struct reference_key key;
    block counter = {.whole = load_block(the.plaintext)};

    reference_expand_key(&key, the.key, the.key_bytes);
    the.iv_bytes = BLOCK_BYTES;
    for (uint32_t start = UINT32_MAX - 8; start != 1; start++) {
        store_be32(counter.bytes + 12, start);

        block iv = reference_iv_for_counter(&key, counter);

        memcpy(the.iv, iv.bytes, BLOCK_BYTES);
        work_out_message(AAD_BYTES, TEXT_BYTES);
        WORKS(init(ENCRYPTING, the.key, the.iv) && message_comes_out_right(ENCRYPTING));
    }
}

static void the_stored_iv_is_reported_and_never_the_counter(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && update(the.out + 16, the.plaintext, TEXT_BYTES));
    WORKS(reads_as("iv", the.iv, 12) && reads_as("updated-iv", the.iv, 12));
    FAILS(get_octets("iv", the.out, 11), PROV_R_INVALID_IV_LENGTH);
    FAILS(get_octets("updated-iv", the.out, 11), PROV_R_INVALID_IV_LENGTH);
    HOLDS(is_all(FILLER, the.out, 16));
}

static void aad_is_refused_after_data_and_the_message_goes_on(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    WORKS(update(NULL, the.aad, 5) && update(the.out, the.aad, 0));
    WORKS(cipher(NULL, the.aad + 5, AAD_BYTES - 5) && written == AAD_BYTES - 5);
    WORKS(cipher(the.out, the.plaintext, 1) && written == 1);
    FAILS(update(NULL, the.aad, 1), REFUSED);
    FAILS(cipher(NULL, the.aad, 1), SILENTLY);
    WORKS(update(the.out, the.plaintext + 1, TEXT_BYTES - 1) && final() && has_tag(the.tag));
}

/* The gap is hashed as zeros, but is not counted in the AAD's length. */
static void an_empty_cipher_call_pads_the_aad_so_far(void)
{
    struct reference_key key;
    block lengths = {.whole = {BIG_ENDIAN_64(UINT64_C(8) * (AAD_BYTES ^ 2 * BLOCK_BYTES))}};
    uint8_t padded[2 * BLOCK_BYTES] = {0};
    struct reference_message with_zeros = {the.iv, padded, NULL, the.iv_bytes, sizeof padded, 0};

    memcpy(padded, the.aad, 5);
    memcpy(padded + BLOCK_BYTES, the.aad + 5, AAD_BYTES - 5);
    reference_expand_key(&key, the.key, the.key_bytes);

    block tag = reference_gcm_seal(&key, &with_zeros, NULL);

    tag.whole ^= reference_multiply(lengths, reference_encrypt(&key, (block){0})).whole;
    WORKS(init(ENCRYPTING, the.key, the.iv) && update(NULL, the.aad, 5));
    WORKS(cipher(the.out, the.plaintext, 0) && update(NULL, the.aad + 5, 3));
    WORKS(update(NULL, the.aad + 8, AAD_BYTES - 8) && final() && has_tag(tag.bytes));
}

static void a_null_input_means_final_whatever_the_length(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && pass_aad_and_text(ENCRYPTING));
    WORKS(update(the.out, NULL, 5) && written == 0 && has_tag(the.tag));
    WORKS(init(ENCRYPTING, NULL, the.iv) && pass_aad_and_text(ENCRYPTING));
    WORKS(cipher(NULL, NULL, 5) && written == 5);
    expect_refusal();
}

/* The buffers are far shorter, so a call that went ahead would crash. */
static void lengths_beyond_the_limits_change_nothing(void)
{
    if (sizeof(size_t) < sizeof(uint64_t))
        return;
    WORKS(init(ENCRYPTING, the.key, the.iv) && update(NULL, the.aad, AAD_BYTES));
    FAILS(update(NULL, the.aad, (size_t)((UINT64_C(1) << 61) - AAD_BYTES + 1)), REFUSED);
    WORKS(update(the.out, the.plaintext, 7));
    FAILS(update(the.out, the.plaintext, (size_t)((UINT64_C(1) << 36) - 32 - 7 + 1)), REFUSED);
    WORKS(update(the.out, the.plaintext + 7, TEXT_BYTES - 7) && final() && has_tag(the.tag));
}

static bool decrypts_with_tag(const uint8_t *tag, size_t bytes)
{
    return init(DECRYPTING, the.key, the.iv) && pass_aad_and_text(DECRYPTING) &&
           set_octets("tag", tag, bytes) && final();
}

static void exactly_the_bytes_given_are_compared_and_a_mismatch_is_silent(void)
{
    for (size_t bit = 0; bit < 8 * TAG_BYTES; bit++) {
        uint8_t damaged[TAG_BYTES];

        memcpy(damaged, the.tag, TAG_BYTES);
        damaged[bit / 8] ^= (uint8_t)(1 << bit % 8);
        FAILS(decrypts_with_tag(damaged, TAG_BYTES), SILENTLY);
        FAILS(decrypts_with_tag(damaged, bit / 8 + 1), SILENTLY);
        HOLDS(same(the.out, the.plaintext, TEXT_BYTES));
        if (bit >= 8)
            WORKS(decrypts_with_tag(damaged, bit / 8) && number("taglen") == (int64_t)bit / 8);
    }
}

static void a_failed_tag_check_spends_the_iv(void)
{
    FAILS(decrypts_with_tag(the.aad, TAG_BYTES), SILENTLY);
    WORKS(set_octets("tag", the.tag, TAG_BYTES));
    expect_refusal();
}

static void a_tag_to_check_has_1_to_16_bytes(void)
{
    WORKS(init(ENCRYPTING, NULL, NULL));
    FAILS(set_octets("tag", the.tag, TAG_BYTES), PROV_R_INVALID_TAG);
    WORKS(init(DECRYPTING, NULL, NULL) && number("taglen") == TAG_BYTES);
    FAILS(set_octets("tag", the.tag, 0), PROV_R_INVALID_TAG);
    FAILS(set_octets("tag", the.tag, 17), PROV_R_FAILED_TO_GET_PARAMETER);
    FAILS(set_octets("tag", NULL, TAG_BYTES), PROV_R_FAILED_TO_GET_PARAMETER);
    FAILS(set_number("tag", 1), PROV_R_FAILED_TO_GET_PARAMETER);
}

static void the_last_tag_set_survives_inits(void)
{
    WORKS(init(DECRYPTING, NULL, NULL));
    WORKS(set_octets("tag", the.aad, TAG_BYTES) && set_octets("tag", the.tag, 12));
    for (size_t message = 0; message < 2; message++)
        WORKS(init(DECRYPTING, the.key, the.iv) && pass_aad_and_text(DECRYPTING) && final());
}

static void a_tag_that_is_refused_when_encrypting_replaces_the_last(void)
{
    WORKS(init(ENCRYPTING, the.key, the.aad) && final());
    FAILS(set_octets("tag", the.tag, TAG_BYTES), PROV_R_INVALID_TAG);
    WORKS(init(DECRYPTING, NULL, the.iv) && pass_aad_and_text(DECRYPTING) && final());
}

static void a_final_without_a_tag_can_be_retried(void)
{
    WORKS(init(DECRYPTING, the.key, the.iv) && pass_aad_and_text(DECRYPTING));
    FAILS(final(), openssl_release() >= 400 ? PROV_R_TAG_NOT_SET : SILENTLY);
    WORKS(set_octets("tag", the.tag, TAG_BYTES) && final());
}

static void the_tag_is_read_as_a_prefix_after_encrypting(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(get_octets("tag", the.out, TAG_BYTES), PROV_R_INVALID_TAG);
    WORKS(message_comes_out_right(ENCRYPTING));
    FAILS(get_octets("tag", the.out, 0), PROV_R_INVALID_TAG);
    FAILS(get_octets("tag", the.out, 17), PROV_R_INVALID_TAG);
    for (size_t bytes = 1; bytes <= TAG_BYTES; bytes++) {
        WORKS(get_octets("tag", the.out, bytes) && returned == bytes);
        HOLDS(same(the.out, the.tag, bytes) && the.out[bytes] == FILLER);
    }
    WORKS(init(ENCRYPTING, NULL, the.aad) && update(the.out, the.aad, 1) && has_tag(the.tag));
    WORKS(init(DECRYPTING, NULL, the.iv));
    FAILS(get_octets("tag", the.out, TAG_BYTES), PROV_R_INVALID_TAG);
    WORKS(pass_aad_and_text(DECRYPTING) && final());
}

static void parameters_of_other_modes_are_ignored(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    WORKS(set_number("taglen", 8) && set_number("padding", 0) && set_number("num", 3));
    WORKS(set_octets("iv", the.aad, 12) && number("taglen") == TAG_BYTES);
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void the_size_of_the_tag_can_be_asked(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(get_octets("tag", NULL, 0), PROV_R_INVALID_TAG);
    WORKS(message_comes_out_right(ENCRYPTING));
    WORKS(get_octets("tag", NULL, 0) && returned == TAG_BYTES);
}

/* It lives in an allocation of its own. */
static void a_long_iv_survives_copies(void)
{
    the.iv_bytes = 17;
    work_out_message(AAD_BYTES, TEXT_BYTES);
    WORKS(init(ENCRYPTING, the.key, the.iv) && continue_in_copy());
    WORKS(message_comes_out_right(ENCRYPTING) && reads_as("iv", the.iv, 17));
    the.iv_bytes = 12;
    work_out_message(AAD_BYTES, TEXT_BYTES);
    WORKS(init(DECRYPTING, NULL, the.iv) && continue_in_copy());
    WORKS(message_comes_out_right(DECRYPTING));
}

const struct rule gcm_rules[] = {
    RULE(the_size_of_the_tag_can_be_asked, IN_GCM | OURS_ONLY),
    RULE(a_long_iv_survives_copies, IN_GCM),
    RULE(a_message_needs_a_key, IN_GCM),
    RULE(without_an_iv_only_a_long_one_for_encrypting_is_drawn, IN_GCM),
    RULE(a_drawn_iv_is_new_and_can_be_read, IN_GCM),
    RULE(from_4_0_reading_the_iv_draws_it, IN_GCM),
    RULE(iv_generated_tells_of_a_drawn_iv, IN_GCM | OURS_ONLY),
    RULE(a_pending_iv_meets_the_latest_key, IN_GCM),
    RULE(a_spent_iv_stays_spent_until_one_is_given, IN_GCM),
    RULE(only_an_iv_ends_a_running_message, IN_GCM),
    RULE(a_new_key_ends_a_running_message, IN_GCM | OURS_ONLY),
    RULE(an_iv_has_1_to_128_bytes, IN_GCM),
    RULE(only_a_changed_ivlen_spends_the_iv, IN_GCM),
    RULE(the_counter_wraps_in_32_bits, IN_GCM),
    RULE(the_stored_iv_is_reported_and_never_the_counter, IN_GCM),
    RULE(aad_is_refused_after_data_and_the_message_goes_on, IN_GCM),
    RULE(an_empty_cipher_call_pads_the_aad_so_far, IN_GCM),
    RULE(a_null_input_means_final_whatever_the_length, IN_GCM),
    RULE(lengths_beyond_the_limits_change_nothing, IN_GCM | OURS_ONLY),
    RULE(exactly_the_bytes_given_are_compared_and_a_mismatch_is_silent, IN_GCM),
    RULE(a_failed_tag_check_spends_the_iv, IN_GCM | OURS_ONLY),
    RULE(a_tag_to_check_has_1_to_16_bytes, IN_GCM),
    RULE(the_last_tag_set_survives_inits, IN_GCM),
    RULE(a_tag_that_is_refused_when_encrypting_replaces_the_last, IN_GCM),
    RULE(a_final_without_a_tag_can_be_retried, IN_GCM),
    RULE(the_tag_is_read_as_a_prefix_after_encrypting, IN_GCM),
    RULE(parameters_of_other_modes_are_ignored, IN_GCM),
    {NULL, NULL, 0},
};
