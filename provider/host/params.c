#include "params.h"

#include "scrub.h"

#include <string.h>

/* Doubles hold every integer below this. */
#define EXACT_REAL_LIMIT (UINT64_C(1) << 53)

static enum param_id identify_tls(const char *rest)
{
    return KEY_IS(rest, "aad")         ? PARAM_TLS_AAD
           : KEY_IS(rest, "aadpad")    ? PARAM_TLS_AAD_PAD
           : KEY_IS(rest, "ivgen")     ? PARAM_TLS_IV_GENERATE
           : KEY_IS(rest, "ivinv")     ? PARAM_TLS_IV_INVOCATION
           : KEY_IS(rest, "ivfixed")   ? PARAM_TLS_IV_FIXED
           : KEY_IS(rest, "-version")  ? PARAM_TLS_VERSION
           : KEY_IS(rest, "-mac")      ? PARAM_TLS_MAC
           : KEY_IS(rest, "-mac-size") ? PARAM_TLS_MAC_SIZE
                                       : PARAM_UNKNOWN;
}

enum param_id param_identify(const char *key)
{
    if (key_matches(key, "tls", 3))
        return identify_tls(key + 3);
    return KEY_IS(key, "keylen")         ? PARAM_KEYLEN
           : KEY_IS(key, "tag")          ? PARAM_TAG
           : KEY_IS(key, "taglen")       ? PARAM_TAGLEN
           : KEY_IS(key, "padding")      ? PARAM_PADDING
           : KEY_IS(key, "ivlen")        ? PARAM_IVLEN
           : KEY_IS(key, "iv")           ? PARAM_IV
           : KEY_IS(key, "iv-generated") ? PARAM_IV_GENERATED
           : KEY_IS(key, "updated-iv")   ? PARAM_UPDATED_IV
           : KEY_IS(key, "use-bits")     ? PARAM_USE_BITS
           : KEY_IS(key, "num")          ? PARAM_NUM
                                         : PARAM_UNKNOWN;
}

static bool visit_several(void *context, const OSSL_PARAM *list, param_handler *handler)
{
    const OSSL_PARAM *first[PARAM_UNKNOWN + 1] = {NULL};

    for (const OSSL_PARAM *param = list; param->key != NULL; param++) {
        enum param_id id = param_identify(param->key);

        if (first[id] == NULL)
            first[id] = param;
    }
    for (enum param_id id = 0; id < PARAM_UNKNOWN; id++)
        if (first[id] != NULL && !handler(context, id, (OSSL_PARAM *)first[id]))
            return false;
    return true;
}

bool params_visit(void *context, const OSSL_PARAM *list, param_handler *handler)
{
    if (list == NULL || list[0].key == NULL)
        return true;
    if (list[1].key == NULL)
        return handler(context, param_identify(list->key), (OSSL_PARAM *)list);
    return visit_several(context, list, handler);
}

static bool is_integer(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_INTEGER ||
           param->data_type == OSSL_PARAM_UNSIGNED_INTEGER;
}

static bool is_double(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_REAL && param->data_size == sizeof(double);
}

/* The byte of a native-endian integer that is worth 256^significance. */
static uint8_t *integer_byte(const OSSL_PARAM *param, size_t significance)
{
    bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

    return (uint8_t *)param->data +
           (is_little_endian ? significance : param->data_size - 1 - significance);
}

static bool read_integer(const OSSL_PARAM *param, uint64_t *value)
{
    size_t size = param->data_size;

    if (size == 0 ||
        (param->data_type == OSSL_PARAM_INTEGER && *integer_byte(param, size - 1) > 127))
        return false;
    *value = 0;
    for (size_t i = size; i-- > 0;) {
        if (*value >> 56 != 0)
            return false;
        *value = *value << 8 | *integer_byte(param, i);
    }
    return true;
}

static bool read_double(const OSSL_PARAM *param, uint64_t *value)
{
    double real;

    memcpy(&real, param->data, sizeof real);
    if (!(real >= 0 && real < 0x1p64))
        return false;
    *value = (uint64_t)real;
    return (double)*value == real;
}

bool param_read_number(const struct provider *provider, const OSSL_PARAM *param, uint64_t limit,
                       uint64_t *value)
{
    bool is_number = param->data != NULL && ((is_integer(param) && read_integer(param, value)) ||
                                             (is_double(param) && read_double(param, value)));

    return (is_number && *value <= limit) ||
           FAIL(provider, PROV_R_FAILED_TO_GET_PARAMETER,
                "%s must be a whole number from 0 to %llu", param->key, (unsigned long long)limit);
}

bool param_check_octets(const struct provider *provider, const OSSL_PARAM *param)
{
    return (param->data_type == OSSL_PARAM_OCTET_STRING && param->data != NULL) ||
           FAIL(provider, PROV_R_FAILED_TO_GET_PARAMETER, "%s must be an octet string", param->key);
}

static bool cannot_answer(const struct provider *provider, const OSSL_PARAM *param)
{
    return FAIL(provider, PROV_R_FAILED_TO_SET_PARAMETER, "wrong type or too little room for %s",
                param->key);
}

static bool integer_holds(const OSSL_PARAM *param, uint64_t value)
{
    if (param->data_size == 0 || param->data_size > sizeof value)
        return param->data_size != 0;
    return value >> (8 * param->data_size - 1) <= (param->data_type == OSSL_PARAM_UNSIGNED_INTEGER);
}

bool param_write_any_number(const struct provider *provider, OSSL_PARAM *param, uint64_t value)
{
    if (param->data == NULL && (is_integer(param) || param->data_type == OSSL_PARAM_REAL)) {
        param->return_size = sizeof value;
        return true;
    }
    if (is_integer(param) && integer_holds(param, value)) {
        for (size_t i = 0; i < param->data_size; i++, value >>= 8)
            *integer_byte(param, i) = (uint8_t)value;
    } else if (is_double(param) && value < EXACT_REAL_LIMIT) {
        double real = (double)value;

        memcpy(param->data, &real, sizeof real);
    } else {
        return cannot_answer(provider, param);
    }
    param->return_size = param->data_size;
    return true;
}

/* With no data, the caller asks only for the size. */
static bool write_pointer(OSSL_PARAM *param, const void *pointer, size_t size)
{
    param->return_size = size;
    if (param->data != NULL)
        memcpy(param->data, &pointer, sizeof pointer);
    return true;
}

static bool write_copy(OSSL_PARAM *param, const void *bytes, size_t size)
{
    param->return_size = size;
    if (param->data == NULL)
        return true;
    if (param->data_size < size)
        return false;
    scrubbed_copy(param->data, bytes, size);
    return true;
}

bool param_write_octets(const struct provider *provider, OSSL_PARAM *param, const uint8_t *bytes,
                        size_t size)
{
    if (param->data_type == OSSL_PARAM_OCTET_PTR)
        return write_pointer(param, bytes, size);
    return (param->data_type == OSSL_PARAM_OCTET_STRING && write_copy(param, bytes, size)) ||
           cannot_answer(provider, param);
}

bool param_write_text(const struct provider *provider, OSSL_PARAM *param, const char *text)
{
    size_t length = strlen(text);

    if (param->data_type == OSSL_PARAM_UTF8_PTR)
        return write_pointer(param, text, length);
    if (param->data_type != OSSL_PARAM_UTF8_STRING || !write_copy(param, text, length))
        return cannot_answer(provider, param);
    if (param->data != NULL && param->data_size > length)
        ((char *)param->data)[length] = '\0';
    return true;
}
