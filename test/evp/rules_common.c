/* What the modes have in common. */
#include "rules.h"
#include "tap.h"

#include <openssl/objects.h>
#include <sys/mman.h>
#include <unistd.h>

static void names_and_oids_come_in_order(void)
{
    size_t bits = 8 * the.aes_key_bytes;
    size_t oid_step = mode_is(MODE_XTS) ? bits / 256 : 20 * (bits - 128) / 64;
    char names[96];

    (void)snprintf(names, sizeof names, the.mode->names, bits, the.mode->first_oid + oid_step);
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
    HOLDS(fact("mode") == the.mode->evp_mode);
    HOLDS(fact("keylen") == (int64_t)the.key_bytes && number("keylen") == (int64_t)the.key_bytes);
    HOLDS(fact("ivlen") == (int64_t)the.iv_bytes);
    HOLDS(number("ivlen") == (mode_is(MODE_GCM_SIV) ? NO_NUMBER : (int64_t)the.iv_bytes));
    HOLDS(fact("blocksize") == (the.mode->feeding == BY_BLOCKS ? BLOCK_BYTES
                                : the.mode->wraps              ? 8
                                                               : 1));
    HOLDS(fact("aead") == (the.tag_bytes != 0));
    HOLDS(fact("custom-iv") == (the.tag_bytes != 0 || mode_is(MODE_XTS) || the.mode->wraps));
    HOLDS(fact("cts") == 0 && fact("tls-multi") == 0 && fact("has-randkey") == 0);
    HOLDS(fact("encrypt-then-mac") == 0 || !is_fastaes());
    HOLDS(fact("unknown") == NO_NUMBER && fact("decrypt-only") == NO_NUMBER);
}

static void all_dispatch_functions_exist(void)
{
    for (int id = OSSL_FUNC_CIPHER_NEWCTX; id <= OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS; id++)
        HOLDS((direct_function(id) == NULL) == (the.mode->wraps && id == OSSL_FUNC_CIPHER_CIPHER));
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
    if (!default_has_mode((enum mode_id)(the.mode - modes)))
        return;

    struct library openssl = library_open("default");
    EVP_CIPHER *ours = library_fetch(the.library, the.mode->name, the.aes_key_bytes);
    EVP_CIPHER *theirs = library_fetch(&openssl, the.mode->name, the.aes_key_bytes);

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
    for (size_t bytes = 0; bytes <= 65; bytes++)
        if (bytes != the.key_bytes)
            FAILS(init_with(ENCRYPTING, the.plaintext, bytes, NULL, 0, NULL),
                  PROV_R_INVALID_KEY_LENGTH);
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void the_iv_of_an_init_with_a_wrong_key_is_taken(void)
{
    WORKS(init(ENCRYPTING, the.key, the.aad));
    FAILS(init_with(ENCRYPTING, the.key, 5, the.iv, the.iv_bytes, NULL), PROV_R_INVALID_KEY_LENGTH);
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void too_little_room_changes_nothing(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(crypt_with(OSSL_FUNC_CIPHER_UPDATE, the.out, 31, the.plaintext, 32),
          PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (!the.mode->wraps)
        FAILS(crypt_with(OSSL_FUNC_CIPHER_CIPHER, the.out, 31, the.plaintext, 32),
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
            WORKS(the.tag_bytes == 0 || update(NULL, the.aad, AAD_BYTES));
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

    the.iv_bytes = the.mode->has_variable_iv && bytes % 2 == 0 ? bytes / 2 : the.mode->iv_bytes;
    work_out_message(aad_bytes, bytes);
    WORKS(init(DECRYPTING, AT_EDGE(the.key, the.key_bytes), NULL));
    WORKS(init(DECRYPTING, NULL, AT_EDGE(the.iv, the.iv_bytes)));
    WORKS(the.tag_bytes == 0 || update(NULL, AT_EDGE(the.aad, aad_bytes), aad_bytes));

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

static void the_iv_has_one_length(void)
{
    for (size_t bytes = 0; bytes <= 32; bytes++)
        if (bytes != the.iv_bytes)
            FAILS(init_with(ENCRYPTING, the.key, the.key_bytes, the.iv, bytes, NULL),
                  PROV_R_INVALID_IV_LENGTH);
}

static void older_releases_cut_or_extend_an_iv_whose_length_comes_later(void)
{
    for (size_t bytes = 8; bytes <= 15; bytes += 7) {
        the.iv_bytes = 12;
        new_context();
        WORKS(init(ENCRYPTING, the.key, the.iv) && set_number("ivlen", (int64_t)bytes));
        memset(the.iv + 12, 0, 3);
        the.iv_bytes = bytes;
        work_out_message(AAD_BYTES, TEXT_BYTES);
        if (default_keeps_a_resized_iv())
            WORKS(message_comes_out_right(ENCRYPTING));
        else
            FAILS(final_into(the.out), SILENTLY);
    }
}

static void nothing_works_without_a_key(void)
{
    WORKS(init(ENCRYPTING, NULL, the.iv));
    FAILS(update(the.out, the.plaintext, 16), PROV_R_NO_KEY_SET);
    FAILS(update(the.out, the.plaintext, 0), PROV_R_NO_KEY_SET);
    FAILS(cipher(the.out, the.plaintext, 16), PROV_R_NO_KEY_SET);
    FAILS(final(), PROV_R_NO_KEY_SET);
    HOLDS(output_is_untouched());
}

static void a_missing_buffer_changes_nothing(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv));
    FAILS(update(NULL, the.plaintext, 16), PROV_R_CIPHER_OPERATION_FAILED);
    FAILS(cipher(the.out, NULL, 16), PROV_R_CIPHER_OPERATION_FAILED);
    WORKS(update(NULL, NULL, 0) && written == 0);
    WORKS(message_comes_out_right(ENCRYPTING));
}

static void with_no_iv_it_is_zero(void)
{
    memset(the.iv, 0, BLOCK_BYTES);
    work_out_message(0, TEXT_BYTES);
    WORKS(init(ENCRYPTING, the.key, NULL) && message_comes_out_right(ENCRYPTING));
}

static void an_init_with_no_iv_rewinds(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && update(the.out, the.aad, AAD_BYTES));
    WORKS(init(ENCRYPTING, NULL, NULL) && message_comes_out_right(ENCRYPTING));
    WORKS(init(DECRYPTING, the.key, NULL) && message_comes_out_right(DECRYPTING));
}

static void with_no_iv_to_rewind_to_the_chain_goes_on(void)
{
    memset(the.iv, 0, BLOCK_BYTES);
    work_out_message(0, TEXT_BYTES);
    WORKS(init(ENCRYPTING, the.key, NULL) && update(the.out, the.plaintext, 16));
    WORKS(init(ENCRYPTING, NULL, NULL) && update(the.out + 16, the.plaintext + 16, 16));
    HOLDS(same(the.out, the.ciphertext, 32));
}

static void the_direction_can_change_without_the_key(void)
{
    WORKS(init(ENCRYPTING, the.key, NULL));
    for (size_t turn = 0; turn < 4; turn++) {
        enum way way = turn % 2 == 0 ? DECRYPTING : ENCRYPTING;

        WORKS(init(way, NULL, the.iv) && continue_in_copy() && message_comes_out_right(way));
    }
}

static void a_copy_goes_on_from_every_state(void)
{
    size_t piece = the.mode->feeding == ALL_AT_ONCE ? TEXT_BYTES : 5, done = 0;

    WORKS(continue_in_copy() && init(ENCRYPTING, the.key, NULL));
    WORKS(continue_in_copy() && init(ENCRYPTING, NULL, the.iv));
    for (size_t at = 0; the.tag_bytes != 0 && at < AAD_BYTES; at += 7)
        WORKS(continue_in_copy() && update(NULL, the.aad + at, 7));
    for (size_t at = 0; at < TEXT_BYTES && rule_holds; at += piece, done += written)
        WORKS(continue_in_copy() && update(the.out + done, the.plaintext + at, piece));
    WORKS(continue_in_copy() && final_into(the.out + done) && continue_in_copy());
    HOLDS(same(the.out, the.ciphertext, the.ciphertext_bytes));
    HOLDS(the.tag_bytes == 0 || has_tag(the.tag));
}

enum {
    TURNS = IN_ALL & ~(IN_XTS | IN_WRAP),
    TURNS_BADLY = OURS_ONLY_IN(IN_BLOCK_MODES | IN_OCB),
    KEEPS_OLD_AAD = OURS_ONLY_IN(IN_GCM_SIV),
};

const struct rule common_rules[] = {
    RULE(names_and_oids_come_in_order, IN_ALL),
    RULE(the_algorithm_states_its_constants, IN_ALL),
    RULE(all_dispatch_functions_exist, IN_ALL),
    RULE(evp_sees_the_same_cipher_as_in_openssl, IN_ALL | OURS_ONLY),
    RULE(key_and_iv_come_in_any_order_and_the_last_init_sets_the_direction, TURNS | TURNS_BADLY),
    RULE(the_direction_can_change_without_the_key, TURNS | TURNS_BADLY | KEEPS_OLD_AAD),
    RULE(init_copies_its_arguments, IN_ANY_LENGTH),
    RULE(a_new_key_replaces_the_old, IN_ANY_LENGTH),
    RULE(a_key_of_the_wrong_length_changes_nothing, IN_ANY_LENGTH),
    RULE(the_iv_of_an_init_with_a_wrong_key_is_taken,
         IN_PADDED_WRAP | IN_CHAINED | IN_GCM | IN_XTS | IN_OCB),
    RULE(the_iv_has_one_length, IN_CTR | IN_CBC | IN_FEEDBACK | IN_XTS | IN_GCM_SIV),
    RULE(older_releases_cut_or_extend_an_iv_whose_length_comes_later, IN_GCM | IN_OCB),
    RULE(with_no_iv_it_is_zero, IN_CHAINED),
    RULE(an_init_with_no_iv_rewinds, IN_CBC | IN_FEEDBACK | IN_ECB | IN_XTS),
    RULE(with_no_iv_to_rewind_to_the_chain_goes_on, IN_CBC | IN_FEEDBACK | IN_CTR),
    RULE(nothing_works_without_a_key, IN_CHAINED | IN_GCM_SIV | OURS_ONLY_IN(IN_GCM_SIV)),
    RULE(a_missing_buffer_changes_nothing, IN_CHAINED | OURS_ONLY),
    RULE(too_little_room_changes_nothing, IN_ANY_LENGTH | OURS_ONLY_IN(IN_XTS)),
    RULE(a_negative_length_changes_nothing, IN_CHAINED | IN_GCM | IN_OCB | OURS_ONLY),
    RULE(output_may_start_at_or_before_the_input, IN_CTR | IN_FEEDBACK | IN_GCM),
    RULE(nothing_beyond_a_buffer_is_touched, IN_CTR | IN_FEEDBACK | IN_GCM),
    RULE(a_copy_goes_on_from_every_state, IN_ANY_LENGTH | OURS_ONLY_IN(IN_XTS | IN_WRAP)),
    {NULL, NULL, 0},
};
