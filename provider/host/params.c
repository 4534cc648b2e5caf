#include "params.h"

#include "scrub.h"

#include <string.h>

/* Doubles hold every integer below this. */
#define EXACT_REAL_LIMIT (UINT64_C(1) << 53)

const OSSL_PARAM *param_find(const OSSL_PARAM *list, const char *key)
{
    for (const OSSL_PARAM *param = list; param != NULL && param->key != NULL; param++)
        if (strcmp(param->key, key) == 0)
            return param;
    return NULL;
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

bool param_read_any_number(const struct provider *provider, const OSSL_PARAM *param, uint64_t limit,
                           uint64_t *value)
{
    uint64_t number;
    bool is_number = param->data != NULL && ((is_integer(param) && read_integer(param, &number)) ||
                                             (is_double(param) && read_double(param, &number)));

    if (!is_number || number > limit)
        return FAIL_AS_DEFAULT(provider, PROV_R_FAILED_TO_GET_PARAMETER);
    *value = number;
    return true;
}

bool param_check_octets(const struct provider *provider, const OSSL_PARAM *param)
{
    return param_has_octets(param) || FAIL_AS_DEFAULT(provider, PROV_R_FAILED_TO_GET_PARAMETER);
}

static bool cannot_answer(const struct provider *provider)
{
    return FAIL_AS_DEFAULT(provider, PROV_R_FAILED_TO_SET_PARAMETER);
}

/* A signed integer has one bit less for the value. */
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
        return cannot_answer(provider);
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
           cannot_answer(provider);
}

bool param_write_text(const struct provider *provider, OSSL_PARAM *param, const char *text)
{
    size_t length = strlen(text);

    if (param->data_type == OSSL_PARAM_UTF8_PTR)
        return write_pointer(param, text, length);
    if (param->data_type != OSSL_PARAM_UTF8_STRING || !write_copy(param, text, length))
        return cannot_answer(provider);
    if (param->data != NULL && param->data_size > length)
        ((char *)param->data)[length] = '\0';
    return true;
}
