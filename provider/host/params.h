/* Reads and writes OSSL_PARAM lists without libcrypto. */
#ifndef FASTAES_PARAMS_H
#define FASTAES_PARAMS_H

#include "inline.h"
#include "provider.h"

#include <openssl/params.h>

/* The context parameters. When a list has several, they take effect in this order. */
enum param_id {
    PARAM_TAG,
    PARAM_IVLEN,
    PARAM_KEYLEN,
    PARAM_TAGLEN,
    PARAM_PADDING,
    PARAM_USE_BITS,
    PARAM_TLS_VERSION,
    PARAM_TLS_MAC_SIZE,
    PARAM_IV,
    PARAM_UPDATED_IV,
    PARAM_NUM,
    PARAM_TLS_MAC,
    PARAM_TLS_AAD_PAD,
    PARAM_TLS_AAD,
    PARAM_TLS_IV_FIXED,
    PARAM_TLS_IV_INVOCATION,
    PARAM_TLS_IV_GENERATE,
    PARAM_IV_GENERATED,
    PARAM_UNKNOWN,
};

/* Unrolled against a literal, this is a few compares, and the names' shared prefixes merge. */
ALWAYS_INLINE bool key_matches(const char *key, const char *name, size_t size)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < size; i++)
        if (key[i] != name[i])
            return false;
    return true;
}

#define KEY_IS(key, literal) key_matches(key, literal, sizeof(literal))

enum param_id param_identify(const char *key);

/* Handles one parameter for a context. Unknown and inapplicable ones succeed. */
typedef bool param_handler(void *context, enum param_id id, OSSL_PARAM *param);

/* Passes the first parameter of each name to the handler, and stops at a failure. */
bool params_visit(void *context, const OSSL_PARAM *list, param_handler *handler);

/* Spots the lists that come with every record, so that they can skip params_visit. */
#define IS_ONLY_PARAM(list, literal)                                                               \
    ((list) != NULL && (list)[0].key != NULL && (list)[1].key == NULL &&                           \
     KEY_IS((list)[0].key, literal))

/* All of the following queue an error when they fail. */

/* Takes an integer of any width and signedness, or an exact real, from 0 to `limit`. */
bool param_read_number(const struct provider *provider, const OSSL_PARAM *param, uint64_t limit,
                       uint64_t *value);

/* Requires an octet string that has data. */
bool param_check_octets(const struct provider *provider, const OSSL_PARAM *param);

bool param_write_any_number(const struct provider *provider, OSSL_PARAM *param, uint64_t value);

ALWAYS_INLINE bool param_write_number(const struct provider *provider, OSSL_PARAM *param,
                                      uint64_t value)
{
    if (param->data_type != OSSL_PARAM_UNSIGNED_INTEGER || param->data_size != sizeof value ||
        param->data == NULL)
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
