/*
 * Runs the rules on every kernel, and on the default provider to show that they are its rules.
 * usage: contract [START_OF_A_RULE'S_NAME]
 */
#include "rules.h"
#include "seeded.h"
#include "tap.h"

#include <openssl/err.h>

/* Each ends with a null entry. */
extern const struct rule common_rules[], parameter_rules[], ctr_rules[], gcm_rules[], tls_rules[],
    block_rules[], cbc_record_rules[], cfb_rules[], xts_rules[], ocb_rules[], gcm_siv_rules[],
    wrap_rules[];

static const char *wanted_name = "";

static void check_with(const struct rule *rule, const struct library *library,
                       const struct mode *mode, size_t aes_key_bytes)
{
    uint64_t seed = aes_key_bytes;

    the = (struct fixture){.library = library,
                           .algorithm = direct_select(library, mode->name, aes_key_bytes),
                           .mode = mode,
                           .aes_key_bytes = aes_key_bytes,
                           .key_bytes = mode_key_bytes(mode, aes_key_bytes),
                           .iv_bytes = mode->iv_bytes,
                           .tag_bytes = mode->tag_bytes};
    spare_room = mode->feeding == BY_BLOCKS ? BLOCK_BYTES : 0;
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

static bool applies(const struct rule *rule, const struct library *library, enum mode_id mode)
{
    return (rule->scope >> mode & 1) != 0 && is_wanted_mode(&modes[mode]) &&
           (library->kernel != NULL ||
            (default_has_mode(mode) && (rule->scope & OURS_ONLY_IN(1U << mode)) == 0));
}

static void check_rule(const struct rule *rule, const struct library *library)
{
    bool was_checked = false;

    rule_holds = true;
    for (enum mode_id mode = 0; mode < MODES; mode++)
        for (size_t turn = 0; turn < 3 && applies(rule, library, mode); turn++) {
            check_with(rule, library, &modes[mode], mode_aes_key_bytes(&modes[mode], turn));
            was_checked = true;
        }
    if (was_checked)
        tap_ok(rule_holds, "%s: %s", library->label, rule->name);
}

static void test_library(const struct library *library)
{
    const struct rule *tables[] = {common_rules, parameter_rules, ctr_rules,        gcm_rules,
                                   tls_rules,    block_rules,     cbc_record_rules, cfb_rules,
                                   xts_rules,    ocb_rules,       gcm_siv_rules,    wrap_rules};

    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        for (const struct rule *rule = tables[i]; rule->check != NULL; rule++)
            if (strncmp(rule->name, wanted_name, strlen(wanted_name)) == 0)
                check_rule(rule, library);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        wanted_name = argv[1];
    with_default_library(test_library);
    for_each_library(test_library);
    return tap_done();
}
