/* GCM's generated IVs and TLS 1.2 records. */
#include "call.h"
#include "evp/gcm_records.h"
#include "rules.h"

enum {
    REFUSED = PROV_R_CIPHER_OPERATION_FAILED,
    BAD_VALUE = PROV_R_FAILED_TO_GET_PARAMETER,
    HEADER_BYTES = 13,
    FIXED_BYTES = 4,
    NONCE_BYTES = 8,
    RECORD_BYTES = NONCE_BYTES + TEXT_BYTES + TAG_BYTES,
};

static bool generate_from_whole_iv(enum way way)
{
    return init(way, NULL, NULL) && set_octets("tlsivfixed", the.iv, WHOLE_IV) &&
           init(way, the.key, NULL);
}

static void count_up(void)
{
    uint8_t *counting = the.iv + the.iv_bytes - NONCE_BYTES;

    store_be64(counting, load_be64(counting) + 1);
}

static void a_fixed_iv_is_pending(void)
{
    WORKS(generate_from_whole_iv(ENCRYPTING) && reads_as("iv", the.iv, 12));
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void a_fixed_part_has_4_bytes_and_leaves_8(void)
{
    WORKS(init(DECRYPTING, NULL, NULL));
    FAILS(set_octets("tlsivfixed", the.iv, 3), BAD_VALUE);
    FAILS(set_octets("tlsivfixed", the.iv, 5), BAD_VALUE);
    FAILS(set_number("tlsivfixed", 4), BAD_VALUE);
    WORKS(set_number("ivlen", 16) && set_octets("tlsivfixed", the.iv, 8));
    FAILS(set_octets("tlsivfixed", the.iv, 9), BAD_VALUE);
}

static void encrypting_draws_the_rest_of_the_iv(void)
{
    uint8_t *first = the.out, *second = the.out + 12;

    WORKS(init(ENCRYPTING, the.key, the.iv));
    WORKS(set_octets("tlsivfixed", the.iv, FIXED_BYTES) && get_octets("iv", first, 12));
    WORKS(set_octets("tlsivfixed", the.iv, FIXED_BYTES) && get_octets("iv", second, 12));
    HOLDS(same(first, the.iv, FIXED_BYTES) && same(second, the.iv, FIXED_BYTES));
    HOLDS(!same(first, the.iv, 12) && !same(first, second, 12));
}

static void tlsivgen_starts_a_message_and_counts_in_8_bytes(void)
{
    static const size_t sizes[] = {1, 8, 12, 0, 13};

    for (enum way way = DECRYPTING; way <= ENCRYPTING; way++) {
        store_be64(the.iv + FIXED_BYTES, UINT64_MAX - 1);
        WORKS(generate_from_whole_iv(way));
        for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
            size_t bytes = sizes[i] == 0 || sizes[i] > 12 ? 12 : sizes[i];

            work_out_message(AAD_BYTES, TEXT_BYTES);
            memset(the.out, FILLER, sizeof the.out);
            WORKS(get_octets("tlsivgen", the.out, sizes[i]));
            HOLDS(same(the.out, the.iv + 12 - bytes, bytes) && the.out[bytes] == FILLER);
            count_up();
            WORKS(reads_as("updated-iv", the.iv, 12) && message_comes_out_right(way));
        }
    }
}

static void no_init_turns_generation_off(void)
{
    WORKS(set_octets("tlsivfixed", the.aad, WHOLE_IV) && init(ENCRYPTING, the.key, the.iv));
    WORKS(get_octets("tlsivgen", the.out, 12) && message_comes_out_right(ENCRYPTING));
}

static void tlsivinv_starts_a_decryption(void)
{
    WORKS(init(DECRYPTING, the.key, NULL) && set_octets("tlsivfixed", the.iv, FIXED_BYTES));
    WORKS(set_octets("tlsivinv", the.iv + FIXED_BYTES, NONCE_BYTES));
    WORKS(message_comes_out_right(DECRYPTING));
    WORKS(set_octets("tlsivinv", the.iv + 11, 1) && message_comes_out_right(DECRYPTING));
    WORKS(init(ENCRYPTING, NULL, NULL));
    FAILS(set_octets("tlsivinv", the.iv, NONCE_BYTES), SILENTLY);
}

static void expect_no_generation(void)
{
    FAILS(get_octets("tlsivgen", the.out, 1), SILENTLY);
    FAILS(set_octets("tlsivinv", the.iv, 1), SILENTLY);
    HOLDS(output_is_untouched());
}

static void generation_needs_a_key_and_a_fixed_part(void)
{
    WORKS(init(DECRYPTING, the.key, the.iv));
    expect_no_generation();
    new_context();
    WORKS(init(DECRYPTING, NULL, NULL) && set_octets("tlsivfixed", the.iv, WHOLE_IV));
    expect_no_generation();
}

static void generation_stays_inside_the_iv(void)
{
    WORKS(generate_from_whole_iv(DECRYPTING));
    FAILS(set_octets("tlsivfixed", the.iv, 13), BAD_VALUE);
    FAILS(set_octets("tlsivfixed", NULL, FIXED_BYTES), BAD_VALUE);
    FAILS(set_octets("tlsivinv", the.iv, 13), SILENTLY);
    FAILS(set_octets("tlsivinv", NULL, NONCE_BYTES), SILENTLY);
    FAILS(get_octets("tlsivgen", NULL, NONCE_BYTES), SILENTLY);
    WORKS(reads_as("iv", the.iv, 12) && set_number("ivlen", 7));
    FAILS(get_octets("tlsivgen", the.out, 1), SILENTLY);
    HOLDS(output_is_untouched());
}

static void an_iv_too_short_to_generate_can_still_be_given(void)
{
    the.iv_bytes = 7;
    work_out_message(AAD_BYTES, TEXT_BYTES);
    WORKS(set_number("ivlen", 7) && generate_from_whole_iv(ENCRYPTING));
    WORKS(message_comes_out_right(ENCRYPTING) && init(DECRYPTING, NULL, NULL));
    WORKS(set_octets("tlsivinv", the.iv + 4, 3) && message_comes_out_right(DECRYPTING));
}

static void set_length(uint8_t header[HEADER_BYTES], size_t length)
{
    header[HEADER_BYTES - 2] = (uint8_t)(length >> 8);
    header[HEADER_BYTES - 1] = (uint8_t)length;
}

static bool announce(size_t length)
{
    uint8_t header[HEADER_BYTES];

    memcpy(header, the.aad, HEADER_BYTES);
    set_length(header, length);

    bool succeeded = set_octets("tlsaad", header, HEADER_BYTES);

    HOLDS(header[HEADER_BYTES - 1] == (uint8_t)length);
    OPENSSL_cleanse(header, sizeof header);
    return succeeded;
}

static void work_out_record(uint8_t *record, size_t payload_bytes)
{
    set_length(the.aad, payload_bytes);
    work_out_message(HEADER_BYTES, payload_bytes);
    memcpy(record, the.iv + FIXED_BYTES, NONCE_BYTES);
    memcpy(record + NONCE_BYTES, the.ciphertext, payload_bytes);
    memcpy(record + NONCE_BYTES + payload_bytes, the.tag, TAG_BYTES);
}

static void a_header_has_13_bytes_and_room_for_the_overhead(void)
{
    WORKS(init(ENCRYPTING, NULL, NULL) && number("tlsaadpad") == 0);
    FAILS(set_octets("tlsaad", the.aad, 12), PROV_R_INVALID_AAD);
    FAILS(set_octets("tlsaad", the.aad, 14), PROV_R_INVALID_AAD);
    FAILS(set_number("tlsaad", 13), BAD_VALUE);
    FAILS(announce(7), PROV_R_INVALID_AAD);
    WORKS(announce(8) && number("tlsaadpad") == TAG_BYTES);
    WORKS(init(DECRYPTING, NULL, NULL));
    FAILS(announce(23), PROV_R_INVALID_AAD);
    WORKS(announce(24));
}

static void a_header_whose_length_is_refused_still_announces_a_record(void)
{
    WORKS(generate_from_whole_iv(ENCRYPTING));
    FAILS(announce(7), PROV_R_INVALID_AAD);
    WORKS(update(the.out, the.out, 24) && same(the.out, the.iv + FIXED_BYTES, NONCE_BYTES));
}

static void a_missing_header_changes_nothing(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(set_octets("tlsaad", NULL, HEADER_BYTES), BAD_VALUE);
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void sealing_writes_nonce_and_tag(void)
{
    WORKS(generate_from_whole_iv(ENCRYPTING));
    for (size_t payload = 0; payload <= TEXT_BYTES; payload++, count_up()) {
        size_t bytes = NONCE_BYTES + payload + TAG_BYTES;
        uint8_t expected[RECORD_BYTES];

        work_out_record(expected, payload);
        memcpy(the.out + NONCE_BYTES, the.plaintext, payload);
        WORKS(announce(NONCE_BYTES + payload));
        WORKS((payload % 2 == 0 ? update : cipher)(the.out, the.out, bytes) && written == bytes);
        HOLDS(same(the.out, expected, bytes) && the.out[bytes] == FILLER);
    }
}

static void opening_leaves_the_payload_at_offset_8(void)
{
    WORKS(init(DECRYPTING, the.key, NULL) && set_octets("tlsivfixed", the.iv, FIXED_BYTES));
    for (size_t payload = 0; payload <= TEXT_BYTES; payload++, count_up()) {
        size_t bytes = NONCE_BYTES + payload + TAG_BYTES;

        work_out_record(the.out, payload);
        WORKS(announce(bytes) && update(the.out, the.out, bytes) && written == payload);
        HOLDS(same(the.out + NONCE_BYTES, the.plaintext, payload));
        work_out_record(the.out, payload);
        WORKS(announce(bytes) && cipher(the.out, the.out, bytes) && written == bytes);
    }
}

static void a_forged_record_loses_its_payload(void)
{
    WORKS(generate_from_whole_iv(DECRYPTING));
    for (size_t at = 0; at < RECORD_BYTES; at++) {
        uint8_t expected[RECORD_BYTES];

        work_out_record(the.out, TEXT_BYTES);
        the.out[at] ^= 1;
        memcpy(expected, the.out, RECORD_BYTES);
        memset(expected + NONCE_BYTES, 0, TEXT_BYTES);
        WORKS(announce(RECORD_BYTES));
        FAILS(update(the.out, the.out, RECORD_BYTES), REFUSED);
        HOLDS(same(the.out, expected, RECORD_BYTES));
    }
}

static void expect_header_consumed_and_iv_spent(void)
{
    FAILS(update(the.out, the.out, RECORD_BYTES), REFUSED);
    WORKS(init(ENCRYPTING, NULL, the.iv) && message_comes_out_right(ENCRYPTING));
}

static void a_malformed_record_consumes_its_header(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && announce(NONCE_BYTES));
    FAILS(update(the.out, the.out, 24), REFUSED); /* generation is off */
    expect_header_consumed_and_iv_spent();
    WORKS(generate_from_whole_iv(ENCRYPTING) && announce(NONCE_BYTES));
    FAILS(update(the.out, the.out, 23), REFUSED);
    expect_header_consumed_and_iv_spent();
    WORKS(generate_from_whole_iv(ENCRYPTING) && announce(NONCE_BYTES));
    FAILS(update(the.out, the.plaintext, 24), REFUSED);
    expect_header_consumed_and_iv_spent();
    WORKS(generate_from_whole_iv(ENCRYPTING) && announce(NONCE_BYTES));
    FAILS(final(), SILENTLY);
    expect_header_consumed_and_iv_spent();
    HOLDS(output_is_untouched());
}

static void a_header_outlasts_inits_copies_and_empty_updates(void)
{
    uint8_t expected[RECORD_BYTES];

    WORKS(generate_from_whole_iv(ENCRYPTING) && announce(NONCE_BYTES));
    WORKS(init(ENCRYPTING, the.key, the.iv) && continue_in_copy() && update(the.out, the.out, 0));
    WORKS(update(the.out, the.out, 24));
    work_out_record(expected, 0);
    HOLDS(same(the.out, expected, 24));
    work_out_message(AAD_BYTES, TEXT_BYTES);
    expect_header_consumed_and_iv_spent();
}

static void a_record_needs_a_buffer_and_a_sane_length(void)
{
    WORKS(generate_from_whole_iv(ENCRYPTING) && announce(NONCE_BYTES));
    FAILS(update(NULL, NULL, 24), REFUSED);
    WORKS(announce(NONCE_BYTES));
    FAILS(update(the.out, the.out, (size_t)-1), REFUSED);
    HOLDS(output_is_untouched());
}

/* The count is set directly, since no test can wait for it. */
static void sealing_stops_before_a_nonce_repeats(void)
{
    struct gcm_cipher *gcm = current_context();

    WORKS(generate_from_whole_iv(ENCRYPTING));
    gcm->message.tls_records_sealed = UINT64_MAX - 1;
    WORKS(announce(NONCE_BYTES) && cipher(the.out, the.out, 24));
    for (size_t attempt = 0; attempt < 2; attempt++)
        FAILS(announce(NONCE_BYTES) && cipher(the.out, the.out, 24), PROV_R_TOO_MANY_RECORDS);
    WORKS(init(ENCRYPTING, the.key, NULL) && announce(NONCE_BYTES) && cipher(the.out, the.out, 24));
}

const struct rule tls_rules[] = {
    RULE(a_fixed_iv_is_pending, IN_GCM),
    RULE(a_fixed_part_has_4_bytes_and_leaves_8, IN_GCM),
    RULE(encrypting_draws_the_rest_of_the_iv, IN_GCM),
    RULE(tlsivgen_starts_a_message_and_counts_in_8_bytes, IN_GCM),
    RULE(no_init_turns_generation_off, IN_GCM),
    RULE(tlsivinv_starts_a_decryption, IN_GCM),
    RULE(generation_needs_a_key_and_a_fixed_part, IN_GCM),
    RULE(generation_stays_inside_the_iv, IN_GCM | OURS_ONLY),
    RULE(an_iv_too_short_to_generate_can_still_be_given, IN_GCM),
    RULE(a_header_has_13_bytes_and_room_for_the_overhead, IN_GCM),
    RULE(a_header_whose_length_is_refused_still_announces_a_record, IN_GCM),
    RULE(a_missing_header_changes_nothing, IN_GCM | OURS_ONLY),
    RULE(sealing_writes_nonce_and_tag, IN_GCM),
    RULE(opening_leaves_the_payload_at_offset_8, IN_GCM),
    RULE(a_forged_record_loses_its_payload, IN_GCM),
    RULE(a_malformed_record_consumes_its_header, IN_GCM),
    RULE(a_header_outlasts_inits_copies_and_empty_updates, IN_GCM),
    RULE(a_record_needs_a_buffer_and_a_sane_length, IN_GCM | OURS_ONLY),
    RULE(sealing_stops_before_a_nonce_repeats, IN_GCM | OURS_ONLY),
    {NULL, NULL, 0},
};
