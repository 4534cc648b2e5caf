/* How parameters are passed, in any mode. */
#include "rules.h"

/* One that can be set and read back. */
static const char *numeric_parameter(void)
{
    return the.mode->has_variable_iv ? "ivlen" : "padding";
}

static int32_t valid_number_besides_one(void)
{
    return the.mode->has_variable_iv ? 16 : 0;
}

static void unknown_parameters_are_ignored(void)
{
    WORKS(set_list(NULL));
    WORKS(set_list((OSSL_PARAM[]){OSSL_PARAM_END}));
    WORKS(set_number("unknown", 1) && set_number("", 1) && set_number("tls", 1));
    WORKS(set_number("ivlength", -1) && set_number("ta", -1) && set_number("tags", -1));
    WORKS(get_octets("unknown", the.out, 16) && returned == OSSL_PARAM_UNMODIFIED);
    HOLDS(output_is_untouched());
}

static void keylen_is_ignored(void)
{
    WORKS(set_number("keylen", 20) && number("keylen") == (int64_t)the.key_bytes);
}

static void keylen_can_only_be_confirmed(void)
{
    WORKS(set_number("keylen", (int64_t)the.key_bytes));
    FAILS(set_number("keylen", 20), mode_is(MODE_XTS) ? SILENTLY : PROV_R_INVALID_KEY_LENGTH);
}

static void numbers_come_in_any_width_and_type(void)
{
    const char *key = numeric_parameter();
    uint8_t narrow = 1;
    int32_t middle = valid_number_besides_one();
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
    const char *key = numeric_parameter();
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
    const char *key = numeric_parameter();

    FAILS(set_typed(key, OSSL_PARAM_INTEGER, NULL, 8), PROV_R_FAILED_TO_GET_PARAMETER);
    FAILS(set_typed(key, OSSL_PARAM_INTEGER, the.iv, 0), PROV_R_FAILED_TO_GET_PARAMETER);
    WORKS(get_typed(key, OSSL_PARAM_INTEGER, NULL, 0) && returned == 8);
    WORKS(get_list(NULL));
    WORKS(init(ENCRYPTING, NULL, the.iv) && get_octets("iv", NULL, 0) && returned == the.iv_bytes);
}

static void the_first_of_a_repeated_parameter_counts(void)
{
    const char *key = numeric_parameter();
    int first = valid_number_besides_one(), second = 1;
    OSSL_PARAM list[] = {OSSL_PARAM_int(key, &first), OSSL_PARAM_int(key, &second), OSSL_PARAM_END};

    WORKS(set_list(list) && number(key) == first);
}

const struct rule parameter_rules[] = {
    RULE(unknown_parameters_are_ignored, IN_ALL),
    RULE(keylen_is_ignored, IN_CHAINED | IN_GCM),
    RULE(keylen_can_only_be_confirmed, IN_XTS | IN_OCB | IN_GCM_SIV),
    RULE(numbers_come_in_any_width_and_type, IN_CHAINED | IN_GCM),
    RULE(what_is_no_whole_number_is_refused, IN_CHAINED | IN_GCM),
    RULE(a_parameter_without_data_is_refused_or_measured, IN_CHAINED | IN_GCM | OURS_ONLY),
    RULE(the_first_of_a_repeated_parameter_counts, IN_CHAINED | IN_GCM | OURS_ONLY),
    {NULL, NULL, 0},
};
