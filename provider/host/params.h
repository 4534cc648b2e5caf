/* Reads and writes OSSL_PARAM lists without libcrypto. */
#ifndef FASTAES_PARAMS_H
#define FASTAES_PARAMS_H

#include "inline.h"
#include "provider.h"

#include <openssl/params.h>

/* The first parameter of that name, or NULL. The list may be NULL too. */
const OSSL_PARAM *param_find(const OSSL_PARAM *list, const char *key);

static inline bool param_has_octets(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_OCTET_STRING && param->data != NULL;
}

/* All of the following queue an error when they fail. */

/* Takes an integer of any width and signedness, or an exact real, from 0 to `limit`. */
bool param_read_any_number(const struct provider *provider, const OSSL_PARAM *param, uint64_t limit,
                           uint64_t *value);

ALWAYS_INLINE bool param_read_number(const struct provider *provider, const OSSL_PARAM *param,
                                     uint64_t limit, uint64_t *value)
{
    if (RARELY(param->data_type != OSSL_PARAM_UNSIGNED_INTEGER ||
               param->data_size != sizeof(uint32_t) || param->data == NULL || limit < UINT32_MAX))
        return param_read_any_number(provider, param, limit, value);
    *value = *(const unaligned_u32 *)param->data;
    return true;
}

/* Requires an octet string that has data. */
bool param_check_octets(const struct provider *provider, const OSSL_PARAM *param);

/* Answers with an integer of any width that holds the value, or with a double. */
bool param_write_any_number(const struct provider *provider, OSSL_PARAM *param, uint64_t value);

/* The same, with a short cut for the 64-bit size_t that libcrypto asks for with each record. */
ALWAYS_INLINE bool param_write_number(const struct provider *provider, OSSL_PARAM *param,
                                      uint64_t value)
{
    if (RARELY(param->data_type != OSSL_PARAM_UNSIGNED_INTEGER ||
               param->data_size != sizeof value || param->data == NULL))
        return param_write_any_number(provider, param, value);
    *(unaligned_u64 *)param->data = value;
    param->return_size = sizeof value;
    return true;
}

/* Answers an octet string with a copy, and an octet pointer with `bytes` itself. */
bool param_write_octets(const struct provider *provider, OSSL_PARAM *param, const uint8_t *bytes,
                        size_t size);

/* Answers a UTF-8 string with a copy, and a UTF-8 pointer with `text` itself. */
bool param_write_text(const struct provider *provider, OSSL_PARAM *param, const char *text);

#endif
