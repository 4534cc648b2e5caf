/* What CTR and GCM have in common. */
#include "rules.h"

#include <openssl/objects.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *mode(void)
{
    return the.is_gcm ? "GCM" : "CTR";
}

static void names_and_oids_come_in_order(void)
{
    size_t bits = 8 * the.key_bytes;
    char names[80];

    (void)snprintf(names, sizeof names, "AES-%zu-GCM:id-aes%zu-GCM:2.16.840.1.101.3.4.1.%zu", bits,
                   bits, 6 + 20 * (bits - 128) / 64);
    if (!the.is_gcm)
        (void)snprintf(names, sizeof names, "AES-%zu-CTR", bits);
    HOLDS(strcmp(the.algorithm->algorithm_names, names) == 0);
}

static int64_t fact(const char *key)
{
    int64_t value = NO_NUMBER;
    OSSL_PARAM list[] = {OSSL_PARAM_int64(key, &value), OSSL_PARAM_END};

    WORKS(OSSL_FUNC_cipher_get_params(direct_function(OSSL_FUNC_CIPHER_GET_PARAMS))(list));
    return value;
}

static void the_algorithm_states_its_constants(void)
{
    HOLDS(fact("mode") == (the.is_gcm ? 6 : 5));
    HOLDS(fact("keylen") == (int64_t)the.key_bytes && number("keylen") == (int64_t)the.key_bytes);
    HOLDS(fact("ivlen") == (int64_t)the.iv_bytes && number("ivlen") == (int64_t)the.iv_bytes);
    HOLDS(fact("blocksize") == 1);
    HOLDS(fact("aead") == the.is_gcm && fact("custom-iv") == the.is_gcm);
    HOLDS(fact("cts") == 0 && fact("tls-multi") == 0 && fact("has-randkey") == 0);
    HOLDS(fact("encrypt-then-mac") == 0 || !is_fastaes());
    HOLDS(fact("unknown") == NO_NUMBER);
}

static void all_dispatch_functions_exist(void)
{
    for (int id = OSSL_FUNC_CIPHER_NEWCTX; id <= OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS; id++)
        HOLDS(direct_function(id) != NULL);
}

static bool covers(const OSSL_PARAM *ours, const OSSL_PARAM *theirs)
{
    for (; theirs->key != NULL; theirs++) {
        const OSSL_PARAM *entry = OSSL_PARAM_locate_const(ours, theirs->key);

        /* Releases disagree on the type of "tls-mac". */
        if (entry == NULL ||
            (entry->data_type != theirs->data_type && strcmp(entry->key, "tls-mac") != 0))
            return false;
    }
    return true;
}

static void evp_sees_the_same_cipher_as_in_openssl(void)
{
    struct library openssl = library_open("default");
    EVP_CIPHER *ours = library_fetch(the.library, mode(), the.key_bytes);
    EVP_CIPHER *theirs = library_fetch(&openssl, mode(), the.key_bytes);

    HOLDS(EVP_CIPHER_get_flags(ours) == EVP_CIPHER_get_flags(theirs));
    HOLDS(EVP_CIPHER_get_nid(ours) == EVP_CIPHER_get_nid(theirs));
    HOLDS(EVP_CIPHER_get_type(ours) == EVP_CIPHER_get_type(theirs));
    HOLDS(covers(EVP_CIPHER_gettable_params(ours), EVP_CIPHER_gettable_params(theirs)));
    HOLDS(covers(EVP_CIPHER_gettable_ctx_params(ours), EVP_CIPHER_gettable_ctx_params(theirs)));
    HOLDS(covers(EVP_CIPHER_settable_ctx_params(ours), EVP_CIPHER_settable_ctx_params(theirs)));
    EVP_CIPHER_free(ours);
    EVP_CIPHER_free(theirs);
    library_close(&openssl);
}

static void key_and_iv_come_in_any_order_and_the_last_init_sets_the_direction(void)
{
    WORKS(init(DECRYPTING, the.key, NULL) && init(ENCRYPTING, NULL, the.iv));
    WORKS(message_comes_out_right(ENCRYPTING));
    new_context();
    WORKS(init(ENCRYPTING, NULL, the.iv) && init(ENCRYPTING, the.key, NULL));
    WORKS(init(DECRYPTING, NULL, NULL) && message_comes_out_right(DECRYPTING));
}

static void init_copies_its_arguments(void)
{
    struct fixture lent = the;

    WORKS(init(ENCRYPTING, lent.key, lent.iv));
    OPENSSL_cleanse(&lent, sizeof lent);
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void a_new_key_replaces_the_old(void)
{
    WORKS(init(ENCRYPTING, the.plaintext, the.iv) && update(the.out, the.plaintext, TEXT_BYTES));
    WORKS(init(ENCRYPTING, the.key, the.iv) && message_comes_out_right(ENCRYPTING));
}

static void a_key_of_the_wrong_length_changes_nothing(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    for (size_t bytes = 0; bytes <= 33; bytes++)
        if (bytes != the.key_bytes)
            FAILS(init_with(ENCRYPTING, the.plaintext, bytes, NULL, 0, NULL),
                  PROV_R_INVALID_KEY_LENGTH);
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void too_little_room_changes_nothing(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(crypt_with(OSSL_FUNC_CIPHER_UPDATE, the.out, 16, the.plaintext, 17),
          PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    FAILS(crypt_with(OSSL_FUNC_CIPHER_CIPHER, the.out, 16, the.plaintext, 17),
          PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    HOLDS(output_is_untouched());
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void a_negative_length_changes_nothing(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(update(the.out, the.plaintext, (size_t)-1), PROV_R_CIPHER_OPERATION_FAILED);
    FAILS(update(the.out, the.plaintext, (size_t)INT_MIN), PROV_R_CIPHER_OPERATION_FAILED);
    FAILS(update(NULL, the.aad, (size_t)-1), PROV_R_CIPHER_OPERATION_FAILED);
    HOLDS(output_is_untouched());
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void output_may_start_at_or_before_the_input(void)
{
    for (size_t lead = 0; lead <= 33; lead++)
        for (size_t first = 1; first <= 33; first += 16) {
            uint8_t *out = the.out + lead % 7;
            const uint8_t *in = memcpy(out + lead, the.ciphertext, TEXT_BYTES);

            WORKS(init(DECRYPTING, the.key, the.iv));
            WORKS(!the.is_gcm || update(NULL, the.aad, AAD_BYTES));
            WORKS(update(out, in, first) && update(out + first, in + first, TEXT_BYTES - first));
            WORKS(set_octets("tag", the.tag, TAG_BYTES) && final());
            HOLDS(same(out, the.plaintext, TEXT_BYTES));
        }
}

/* Each argument in turn lies against the start or the end of a page between two forbidden ones. */
static void pass_message_at_edge(uint8_t *page, size_t page_bytes, bool at_end, size_t bytes)
{
#define AT_EDGE(source, count) memcpy(page + (at_end ? page_bytes - (count) : 0), source, count)
    size_t aad_bytes = 1 + bytes % AAD_BYTES, tag_bytes = 1 + bytes % TAG_BYTES;

    the.iv_bytes = the.is_gcm && bytes % 2 == 0 ? bytes / 2 : the.is_gcm ? 12 : BLOCK_BYTES;
    work_out_message(aad_bytes, bytes);
    WORKS(init(DECRYPTING, AT_EDGE(the.key, the.key_bytes), NULL));
    WORKS(init(DECRYPTING, NULL, AT_EDGE(the.iv, the.iv_bytes)));
    WORKS(!the.is_gcm || update(NULL, AT_EDGE(the.aad, aad_bytes), aad_bytes));

    uint8_t *text = AT_EDGE(the.ciphertext, bytes);

    WORKS(update(text, text, bytes) && same(text, the.plaintext, bytes));
    WORKS(set_octets("tag", AT_EDGE(the.tag, tag_bytes), tag_bytes) && final());
#undef AT_EDGE
}

static void nothing_beyond_a_buffer_is_touched(void)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *pages = mmap(NULL, 3 * page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool has_pages = pages != MAP_FAILED &&
                     mprotect(pages + page_bytes, page_bytes, PROT_READ | PROT_WRITE) == 0;

    HOLDS(has_pages);
    for (size_t bytes = 1; has_pages && bytes <= TEXT_BYTES; bytes++) {
        pass_message_at_edge(pages + page_bytes, page_bytes, false, bytes);
        pass_message_at_edge(pages + page_bytes, page_bytes, true, bytes);
    }
    munmap(pages, 3 * page_bytes);
}

static void unknown_parameters_and_keylen_are_ignored(void)
{
    WORKS(set_list(NULL));
    WORKS(set_list((OSSL_PARAM[]){OSSL_PARAM_END}));
    WORKS(set_number("unknown", 1) && set_number("", 1) && set_number("tls", 1));
    WORKS(set_number("ivlength", -1) && set_number("ta", -1) && set_number("tags", -1));
    WORKS(get_octets("unknown", the.out, 16) && returned == OSSL_PARAM_UNMODIFIED);
    WORKS(set_number("keylen", 20) && number("keylen") == (int64_t)the.key_bytes);
    HOLDS(output_is_untouched());
}

static void numbers_come_in_any_width_and_type(void)
{
    const char *key = the.is_gcm ? "ivlen" : "padding";
    uint8_t narrow = 1;
    int32_t middle = the.is_gcm ? 16 : 0;
    uint64_t wide = 1;
    double real = middle;

    WORKS(set_typed(key, OSSL_PARAM_UNSIGNED_INTEGER, &narrow, 1) && number(key) == 1);
    WORKS(set_typed(key, OSSL_PARAM_INTEGER, &middle, 4) && number(key) == middle);
    WORKS(set_typed(key, OSSL_PARAM_UNSIGNED_INTEGER, &wide, 8) && number(key) == 1);
    WORKS(set_typed(key, OSSL_PARAM_REAL, &real, sizeof real) && number(key) == middle);
    WORKS(get_typed("keylen", OSSL_PARAM_INTEGER, &narrow, 1) && narrow == the.key_bytes);
    WORKS(get_typed("keylen", OSSL_PARAM_UNSIGNED_INTEGER, &middle, 4) && middle == narrow);
    WORKS(get_typed("keylen", OSSL_PARAM_UNSIGNED_INTEGER, &wide, 8) && wide == narrow);
    WORKS(get_typed("keylen", OSSL_PARAM_REAL, &real, sizeof real) && real == narrow);
}

static void what_is_no_whole_number_is_refused(void)
{
    const char *key = the.is_gcm ? "ivlen" : "padding";
    double fraction = 12.5;

    FAILS(set_number(key, -12), PROV_R_FAILED_TO_GET_PARAMETER);
    FAILS(set_typed(key, OSSL_PARAM_REAL, &fraction, sizeof fraction),
          PROV_R_FAILED_TO_GET_PARAMETER);
    FAILS(set_octets(key, the.iv, 8), PROV_R_FAILED_TO_GET_PARAMETER);
    FAILS(get_octets(key, the.out, 8), PROV_R_FAILED_TO_SET_PARAMETER);
    HOLDS(output_is_untouched());
}

static void a_parameter_without_data_is_refused_or_measured(void)
{
    const char *key = the.is_gcm ? "ivlen" : "padding";

    FAILS(set_typed(key, OSSL_PARAM_INTEGER, NULL, 8), PROV_R_FAILED_TO_GET_PARAMETER);
    FAILS(set_typed(key, OSSL_PARAM_INTEGER, the.iv, 0), PROV_R_FAILED_TO_GET_PARAMETER);
    WORKS(get_typed(key, OSSL_PARAM_INTEGER, NULL, 0) && returned == 8);
    WORKS(get_list(NULL));
    WORKS(init(ENCRYPTING, NULL, the.iv) && get_octets("iv", NULL, 0) && returned == the.iv_bytes);
}

static void the_first_of_a_repeated_parameter_counts(void)
{
    const char *key = the.is_gcm ? "ivlen" : "padding";
    int first = the.is_gcm ? 16 : 0, second = 1;
    OSSL_PARAM list[] = {OSSL_PARAM_int(key, &first), OSSL_PARAM_int(key, &second), OSSL_PARAM_END};

    WORKS(set_list(list) && number(key) == first);
}

static void a_copy_goes_on_from_every_state(void)
{
    WORKS(continue_in_copy() && init(ENCRYPTING, the.key, NULL));
    WORKS(continue_in_copy() && init(ENCRYPTING, NULL, the.iv));
    for (size_t at = 0; the.is_gcm && at < AAD_BYTES; at += 7)
        WORKS(continue_in_copy() && update(NULL, the.aad + at, 7));
    for (size_t at = 0; at < TEXT_BYTES; at += 5)
        WORKS(continue_in_copy() && update(the.out + at, the.plaintext + at, 5));
    WORKS(continue_in_copy() && final() && continue_in_copy());
    HOLDS(same(the.out, the.ciphertext, TEXT_BYTES) && (!the.is_gcm || has_tag(the.tag)));
}

const struct rule common_rules[] = {
    RULE(names_and_oids_come_in_order, IN_BOTH),
    RULE(the_algorithm_states_its_constants, IN_BOTH),
    RULE(all_dispatch_functions_exist, IN_BOTH),
    RULE(evp_sees_the_same_cipher_as_in_openssl, IN_BOTH | OURS_ONLY),
    RULE(key_and_iv_come_in_any_order_and_the_last_init_sets_the_direction, IN_BOTH),
    RULE(init_copies_its_arguments, IN_BOTH),
    RULE(a_new_key_replaces_the_old, IN_BOTH),
    RULE(a_key_of_the_wrong_length_changes_nothing, IN_BOTH),
    RULE(too_little_room_changes_nothing, IN_BOTH),
    RULE(a_negative_length_changes_nothing, IN_BOTH | OURS_ONLY),
    RULE(output_may_start_at_or_before_the_input, IN_BOTH),
    RULE(nothing_beyond_a_buffer_is_touched, IN_BOTH),
    RULE(unknown_parameters_and_keylen_are_ignored, IN_BOTH),
    RULE(numbers_come_in_any_width_and_type, IN_BOTH),
    RULE(what_is_no_whole_number_is_refused, IN_BOTH),
    RULE(a_parameter_without_data_is_refused_or_measured, IN_BOTH | OURS_ONLY),
    RULE(the_first_of_a_repeated_parameter_counts, IN_BOTH | OURS_ONLY),
    RULE(a_copy_goes_on_from_every_state, IN_BOTH),
    {NULL, NULL, 0},
};
