#include "call.h"

#include "block.h"
#include "tap.h"
#include "watch.h"

#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>

enum { FILLER = 0xc5 };

/* Every buffer has its exact size, so that a sanitizer sees the first byte too many. */
static uint8_t *new_buffer(size_t bytes)
{
    uint8_t *buffer = malloc(bytes > 0 ? bytes : 1);

    if (buffer == NULL)
        tap_bail_out("out of memory");
    return memset(buffer, FILLER, bytes);
}

static void see(struct outcome *outcome, const void *bytes, size_t count)
{
    memcpy(outcome->seen + outcome->seen_bytes, bytes, count);
    outcome->seen_bytes += count;
}

size_t call_lead(const struct call *call)
{
    return call->placement == OUTPUT_BEFORE_INPUT ? 1 + call->bytes % CALL_MAX_LEAD : 0;
}

static void crypt_data(const struct call *call, EVP_CIPHER_CTX *context, struct outcome *outcome)
{
    size_t lead = call_lead(call), block_bytes = (size_t)EVP_CIPHER_CTX_get_block_size(context);
    size_t room =
        lead + call->bytes + (block_bytes > 1 ? BLOCK_BYTES : 0); /* key wrap may add 15 */
    uint8_t *input = new_buffer(room);
    uint8_t *output = call->placement == OUTPUT_APART ? new_buffer(room) : input;
    uint8_t *out = call->placement == NO_OUTPUT ? NULL : output;
    const uint8_t *in = call->in == NULL ? NULL : memcpy(input + lead, call->in, call->bytes);

    if (call->kind == CALL_UPDATE) {
        outcome->succeeded = EVP_CipherUpdate(context, out, &outcome->length, in, (int)call->bytes);
    } else if (call->kind == CALL_FINAL) {
        outcome->succeeded = EVP_CipherFinal_ex(context, out, &outcome->length);
    } else {
        outcome->length = EVP_Cipher(context, out, in, (unsigned int)call->bytes);
        outcome->succeeded = outcome->length >= 0;
    }
    see(outcome, output, room);
    if (output != input)
        free(output);
    free(input);
}

static void write_number(uint8_t *data, size_t size, int64_t number)
{
    for (size_t i = 0; i < size; i++, number >>= 8)
        data[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? i : size - 1 - i] = (uint8_t)number;
}

static size_t stored_bytes(const struct parameter *parameter)
{
    if (parameter->type == OSSL_PARAM_OCTET_PTR)
        return sizeof(void *);
    /* "tlsivgen" takes a size of 0 to mean the whole IV too. */
    if (parameter->size == WHOLE_IV || (parameter->size == 0 && parameter->octets != NULL))
        return PARAMETER_MAX_BYTES;
    return parameter->size;
}

static OSSL_PARAM new_param(const struct parameter *parameter)
{
    OSSL_PARAM param = OSSL_PARAM_DEFN(parameter->key, parameter->type, NULL, parameter->size);
    double real = (double)parameter->number / 2;

    if (parameter->octets == NULL)
        return param;
    param.data = new_buffer(stored_bytes(parameter));
    if (parameter->type == OSSL_PARAM_OCTET_STRING)
        memcpy(param.data, parameter->octets, stored_bytes(parameter));
    else if (parameter->type == OSSL_PARAM_REAL)
        memcpy(param.data, &real, sizeof real);
    else if (parameter->type == OSSL_PARAM_OCTET_PTR)
        memcpy(param.data, &parameter->octets, sizeof parameter->octets);
    else
        write_number(param.data, parameter->size, parameter->number);
    return param;
}

static void see_answer(struct outcome *outcome, const struct parameter *asked,
                       const OSSL_PARAM *answer)
{
    /* OpenSSL does not say how much it wrote of a generated IV, nor of OCB's tag. */
    if (strcmp(asked->key, "tlsivgen") != 0 && strcmp(asked->key, "tag") != 0)
        see(outcome, &answer->return_size, sizeof answer->return_size);
    if (answer->data == NULL)
        return;
    if (asked->type != OSSL_PARAM_OCTET_PTR)
        see(outcome, answer->data, stored_bytes(asked));
    else if (OSSL_PARAM_modified(answer) && strcmp(asked->key, "tls-mac") != 0)
        see(outcome, *(void **)answer->data, answer->return_size);
}

static void pass_parameters(const struct call *call, EVP_CIPHER_CTX *context,
                            struct outcome *outcome)
{
    OSSL_PARAM list[CALL_MAX_PARAMETERS + 1] = {OSSL_PARAM_END};

    for (size_t i = 0; i < call->parameter_count; i++)
        list[i] = new_param(&call->parameters[i]);
    if (call->kind == CALL_INIT)
        outcome->succeeded = EVP_CipherInit_ex2(context, NULL, call->key, call->iv, call->direction,
                                                call->parameter_count > 0 ? list : NULL);
    else if (call->kind == CALL_SET)
        outcome->succeeded = EVP_CIPHER_CTX_set_params(context, list);
    else
        outcome->succeeded = EVP_CIPHER_CTX_get_params(context, list);
    for (size_t i = 0; i < call->parameter_count; i++) {
        if (call->kind == CALL_GET && outcome->succeeded)
            see_answer(outcome, &call->parameters[i], &list[i]);
        free(list[i].data);
    }
}

static bool replace_by_copy(EVP_CIPHER_CTX **context)
{
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    bool copied = copy != NULL && EVP_CIPHER_CTX_copy(copy, *context);

    (void)watch_stop(); /* freeing wipes */
    EVP_CIPHER_CTX_free(copied ? *context : copy);
    if (copied)
        *context = copy;
    return copied;
}

static void collect_errors(struct outcome *outcome)
{
    size_t count = 0;
    const char *text;

    memset(outcome->errors, 0, sizeof outcome->errors);
    for (unsigned long error; (error = ERR_get_error_all(NULL, NULL, NULL, &text, NULL)) != 0;)
        if (ERR_GET_LIB(error) != ERR_LIB_CRYPTO && count < OUTCOME_MAX_ERRORS) {
            outcome->errors[count].code = error;
            (void)snprintf(outcome->errors[count++].text, OUTCOME_TEXT_BYTES, "%s", text);
        }
}

void call_make(const struct call *call, EVP_CIPHER_CTX **context, struct outcome *outcome)
{
    outcome->length = 0;
    outcome->seen_bytes = 0;
    ERR_clear_error();
    watch_start();
    if (call->kind == CALL_COPY)
        outcome->succeeded = replace_by_copy(context);
    else if (call->kind == CALL_INIT || call->kind == CALL_SET || call->kind == CALL_GET)
        pass_parameters(call, *context, outcome);
    else
        crypt_data(call, *context, outcome);
    outcome->wrote_context = watch_stop();
    collect_errors(outcome);
}

const struct parameter *call_parameter(const struct call *call, const char *key)
{
    for (size_t i = 0; i < call->parameter_count; i++)
        if (strcmp(call->parameters[i].key, key) == 0)
            return &call->parameters[i];
    return NULL;
}

void call_print(const struct call *call)
{
    static const char *const kinds[] = {"init", "update", "cipher", "final", "copy", "set", "get"};
    static const char *const placements[] = {"none", "apart", "in place", "before the input"};

    if (call->kind == CALL_INIT)
        tap_note("init: direction %d%s%s", call->direction, call->key != NULL ? ", key" : "",
                 call->iv != NULL ? ", IV" : "");
    else if (call->kind <= CALL_FINAL)
        tap_note("%s: %zu bytes%s, output %s", kinds[call->kind], call->bytes,
                 call->in == NULL ? " at NULL" : "", placements[call->placement]);
    else
        tap_note("%s", kinds[call->kind]);
    for (size_t i = 0; i < call->parameter_count; i++) {
        const struct parameter *each = &call->parameters[i];

        tap_note("    %s: type %u, size %zu, number %lld%s", each->key, each->type, each->size,
                 (long long)each->number, each->octets == NULL ? ", no data" : "");
    }
}

void outcome_print(const char *label, const struct outcome *outcome)
{
    char start[2 * 32 + 1] = "";

    for (size_t i = 0; i < outcome->seen_bytes && 2 * i + 1 < sizeof start; i++)
        (void)snprintf(start + 2 * i, 3, "%02x", outcome->seen[i]);
    tap_note("  %s: %s%s, length %d, reasons %d \"%s\" %d, bytes %s", label,
             outcome->succeeded ? "succeeded" : "failed",
             outcome->wrote_context ? " and wrote to its context" : "", outcome->length,
             ERR_GET_REASON(outcome->errors[0].code), outcome->errors[0].text,
             ERR_GET_REASON(outcome->errors[1].code), start);
}
