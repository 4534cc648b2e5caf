#include "script.h"

#include "seeded.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define ONE_OF(script, array) (array)[script_choose(script, COUNT(array))]

/* A usual size of 0 marks a number. */
struct known_parameter {
    const char *key;
    size_t usual_size;
    int64_t usual_number;
};

/*
 * Some releases of OpenSSL apply a list of parameters in an order of their own, and others in the
 * order of the list. These tables are in the former order, so that all releases agree. Each has a
 * few entries that its mode must ignore.
 */
static const struct known_parameter gcm_settable[] = {
    {"tag", 16, 0},     {"ivlen", 0, 12}, {"tlsaad", 13, 0},  {"tlsivfixed", 4, 0},
    {"tlsivinv", 8, 0}, {"taglen", 0, 8}, {"unknown", 16, 0}, {"padding", 0, 0},
};
static const struct known_parameter gcm_gettable[] = {
    {"ivlen", 0, 0},     {"keylen", 0, 0}, {"taglen", 0, 0},   {"iv", 12, 0}, {"updated-iv", 16, 0},
    {"tlsaadpad", 0, 0}, {"tag", 16, 0},   {"tlsivgen", 8, 0}, {"num", 0, 0},
};
static const struct known_parameter chained_settable[] = {
    {"padding", 0, 0}, {"use-bits", 0, 0}, {"tls-version", 0, 0x303}, {"tls-mac-size", 0, 20},
    {"num", 0, 0},     {"tag", 16, 0},     {"tlsaad", 13, 0},
};
static const struct known_parameter chained_gettable[] = {
    {"ivlen", 0, 0}, {"padding", 0, 0}, {"iv", 16, 0},      {"updated-iv", 16, 0},
    {"num", 0, 0},   {"keylen", 0, 0},  {"tls-mac", 16, 0}, {"tag", 16, 0},
};

static const struct known_parameter xts_settable[] = {{"keylen", 0, 32}, {"padding", 0, 0}};
static const struct known_parameter ocb_settable[] = {
    {"tag", 16, 0}, {"ivlen", 0, 12}, {"keylen", 0, 16}, {"padding", 0, 0}};
static const struct known_parameter gcm_siv_settable[] = {
    {"tag", 16, 0}, {"speed", 0, 1}, {"keylen", 0, 16}, {"padding", 0, 0}};

static const struct parameter_table {
    const struct known_parameter *rows;
    size_t count;
} settable[MODES] = {
    [MODE_GCM] = {gcm_settable, COUNT(gcm_settable)},
    [MODE_XTS] = {xts_settable, COUNT(xts_settable)},
    [MODE_OCB] = {ocb_settable, COUNT(ocb_settable)},
    [MODE_GCM_SIV] = {gcm_siv_settable, COUNT(gcm_siv_settable)},
};

size_t script_choose(struct script *script, size_t limit)
{
    size_t choice = 0;

    for (size_t range = 1; range < limit && script->next < script->end; range *= 256)
        choice = 256 * choice + *script->next++;
    return choice % limit;
}

static bool one_time_in(struct script *script, size_t times)
{
    return script_choose(script, times) == times - 1;
}

size_t script_length(struct script *script)
{
    static const size_t limits[] = {3, 18, 18, 40, 40, 40, 150, 150, 600, 600, 2500};

    return script_choose(script,
                         one_time_in(script, 64) ? CALL_MAX_BYTES - 24 : ONE_OF(script, limits));
}

/* It opens with a run of ones, which makes counters that are about to carry. */
const uint8_t *script_noise(struct script *script)
{
    static uint8_t noise[256 + CALL_MAX_BYTES];

    if (noise[0] == 0) {
        uint64_t seed = 0;

        seeded_fill(&seed, noise, sizeof noise);
        memset(noise, 0xff, 24);
        memset(noise + 48, 0xff, 8);
        memset(noise + 72, 0xff, 4);
        noise[96] = noise[97] = 0; /* for a TLS header whose length is too small */
    }
    return noise + script_choose(script, 256);
}

static void make_number(struct script *script, struct parameter *parameter)
{
    static const int64_t numbers[] = {0, 1, 7, 8, 11, 13, 16, 17, 60, 128, 129, 300, -1, 1LL << 32};
    static const size_t sizes[] = {1, 2, 4, 4, 8, 8, 8, 16};

    if (one_time_in(script, 2))
        parameter->number = ONE_OF(script, numbers);
    parameter->type = one_time_in(script, 3) ? OSSL_PARAM_INTEGER : OSSL_PARAM_UNSIGNED_INTEGER;
    parameter->size = ONE_OF(script, sizes);
    if (one_time_in(script, 12)) {
        parameter->type = OSSL_PARAM_REAL;
        parameter->size = sizeof(double);
        parameter->number = 2 * parameter->number + one_time_in(script, 4); /* in halves */
    }
}

static void make_octets(struct script *script, struct parameter *parameter, enum call_kind kind)
{
    static const size_t sizes[] = {0, 1, 3, 4, 5, 8, 11, 12, 13, 15, 16, 17, 128, 129};

    parameter->type = OSSL_PARAM_OCTET_STRING;
    if (one_time_in(script, 3) || parameter->size == 0)
        parameter->size = ONE_OF(script, sizes);
    if (strcmp(parameter->key, "tlsivfixed") == 0 && one_time_in(script, 3))
        parameter->size = WHOLE_IV;
    else if (one_time_in(script, kind == CALL_GET ? 5 : 40))
        parameter->type = OSSL_PARAM_OCTET_PTR;
}

static struct parameter make_parameter(struct script *script, const struct known_parameter *known,
                                       enum call_kind kind)
{
    struct parameter parameter = {known->key, 0, known->usual_size, script_noise(script),
                                  known->usual_number};

    if ((known->usual_size == 0) != one_time_in(script, 24))
        make_number(script, &parameter);
    else
        make_octets(script, &parameter, kind);
    if (one_time_in(script, 32))
        parameter.octets = NULL;
    return parameter;
}

static void add_parameters(struct script *script, struct call *call,
                           const struct known_parameter *table, size_t rows)
{
    size_t row = script_choose(script, rows);

    do {
        call->parameters[call->parameter_count++] = make_parameter(script, &table[row], call->kind);
        row += 1 + script_choose(script, 2);
    } while (row < rows && call->parameter_count < CALL_MAX_PARAMETERS && one_time_in(script, 4));
}

static void choose_parameters(struct script *script, struct call *call, enum mode_id mode)
{
    if (call->kind == CALL_GET && modes[mode].tag_bytes != 0)
        add_parameters(script, call, gcm_gettable, COUNT(gcm_gettable));
    else if (call->kind == CALL_GET)
        add_parameters(script, call, chained_gettable, COUNT(chained_gettable));
    else if (modes[mode].wraps)
        add_parameters(script, call, xts_settable, COUNT(xts_settable));
    else if (settable[mode].rows != NULL)
        add_parameters(script, call, settable[mode].rows, settable[mode].count);
    else
        add_parameters(script, call, chained_settable, COUNT(chained_settable));
}

struct call script_call(struct script *script, enum mode_id mode)
{
    static const enum call_kind kinds[] = {
        CALL_INIT,   CALL_INIT,  CALL_INIT, CALL_UPDATE, CALL_UPDATE, CALL_UPDATE, CALL_UPDATE,
        CALL_CIPHER, CALL_FINAL, CALL_COPY, CALL_SET,    CALL_SET,    CALL_GET,    CALL_GET,
    };
    struct call call = {.kind = ONE_OF(script, kinds)};

    if (call.kind == CALL_INIT) {
        call.direction = 1 - (int)script_choose(script, 3);
        call.key = one_time_in(script, 2) ? NULL : script_noise(script);
        call.iv = one_time_in(script, 4) ? NULL : script_noise(script);
    } else if (call.kind == CALL_UPDATE || call.kind == CALL_CIPHER) {
        call.bytes = script_length(script);
        if (modes[mode].wraps)
            call.bytes %= 600; /* enough for a few batches */
        if ((modes[mode].pads || modes[mode].wraps) && one_time_in(script, 2))
            call.bytes -= call.bytes % (modes[mode].wraps ? 8 : 16);
        call.in = one_time_in(script, 16) ? NULL : script_noise(script);
        call.placement = (enum placement)script_choose(script, 4);
    } else if (call.kind == CALL_FINAL) {
        call.placement = (enum placement)script_choose(script, 2);
    }
    if (call.kind >= CALL_SET || (call.kind == CALL_INIT && one_time_in(script, 8)))
        choose_parameters(script, &call, mode);
    return call;
}
