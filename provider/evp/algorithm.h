/*
 * Makes OpenSSL algorithms of a file in ciphers/. That file defines, and then names in
 * DEFINE_CIPHERS:
 *
 *   descriptor           the facts of the mode
 *   evp_init, evp_update, evp_final, evp_cipher      or DEFINE_CALLS, for those of its family
 *   NAMES(CIPHER)        CIPHER(bits of key, names) for each key size
 *   GETTABLE(PARAM)      PARAM(name, type, action) for each parameter of a context, in the order
 *   SETTABLE(PARAM)      in which they take effect. The action uses `cipher` and `param`.
 */
#ifndef FASTAES_EVP_ALGORITHM_H
#define FASTAES_EVP_ALGORITHM_H

#include "context.h"

/* A config that already prefers a provider by name can outrank it with the last two. */
#define FASTAES_PROPERTIES "provider=fastaes,fastaes.preferred=yes,fastaes.tiebreak=yes"

/* clang-format off */
/* An entry of a dispatch table. */
#define DISPATCH(id, function) {id, (void (*)(void))(function)}
/* clang-format on */

enum { MODE_NAME_BYTES = 12 };

struct mode_ciphers {
    char name[MODE_NAME_BYTES]; /* in the setting `modes` */
    const struct descriptor *descriptor;
    const OSSL_ALGORITHM *algorithms; /* they end with an empty entry */
};

OSSL_FUNC_cipher_gettable_params_fn algorithm_list_facts;
int algorithm_get_facts(OSSL_PARAM params[], const struct descriptor *mode, size_t key_bytes);

/* For each of the `known` names in turn, handles the first parameter of that name in the list. */
bool params_visit(struct cipher *cipher, const OSSL_PARAM *list, const OSSL_PARAM *known,
                  param_handler *handler);

/* Unrolled against a literal, this is a few compares, and the names' shared prefixes merge. */
ALWAYS_INLINE bool key_is(const char *key, const char *name, size_t size)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < size; i++)
        if (key[i] != name[i])
            return false;
    return true;
}

#define DESCRIBE_SIZE(name) OSSL_PARAM_size_t(name, NULL)
#define DESCRIBE_UNSIGNED(name) OSSL_PARAM_uint(name, NULL)
#define DESCRIBE_OCTETS(name) OSSL_PARAM_octet_string(name, NULL, 0)
#define DESCRIBE_POINTER(name) OSSL_PARAM_octet_ptr(name, NULL, 0)
#define DESCRIBE_PARAM(name, type, action) DESCRIBE_##type(name),

#define HANDLE_PARAM(name, type, action)                                                           \
    if (key_is(param->key, name, sizeof(name)))                                                    \
        return action;

/* Unknown parameters succeed. The lists that come with every record have only one. */
#define DEFINE_PARAMS(verb, LIST)                                                                  \
    static const OSSL_PARAM verb##table[] = {LIST(DESCRIBE_PARAM) OSSL_PARAM_END};                 \
    static const OSSL_PARAM *list_##verb##table(void *context ossl_unused,                         \
                                                void *provider ossl_unused)                        \
    {                                                                                              \
        return verb##table;                                                                        \
    }                                                                                              \
    ALWAYS_INLINE bool verb##_one(struct cipher *cipher, OSSL_PARAM *param)                        \
    {                                                                                              \
        LIST(HANDLE_PARAM) return true;                                                            \
    }                                                                                              \
    static int verb##_params(void *context, OSSL_PARAM list[])                                     \
    {                                                                                              \
        if (RARELY(list == NULL || list[0].key == NULL || list[1].key != NULL))                    \
            return params_visit(context, list, verb##table, verb##_one);                           \
        return verb##_one(context, list);                                                          \
    }

/* A record's init brings only an IV. Apart from the rest, it folds into a few stores. */
#define DEFINE_INIT(name, direction)                                                               \
    OUT_OF_LINE int name##_any(void *context, const uint8_t *key, size_t key_bytes,                \
                               const uint8_t *iv, size_t iv_bytes, const OSSL_PARAM params[])      \
    {                                                                                              \
        DATA_INDEPENDENT_TIMING();                                                                 \
        if (key != NULL && has_meter(context))                                                     \
            usage_count_key(meter_of(context));                                                    \
        return evp_init(context, direction, key, key_bytes, iv, iv_bytes) &&                       \
               (params == NULL || set_params(context, (OSSL_PARAM *)params));                      \
    }                                                                                              \
    static int name(void *context, const uint8_t *key, size_t key_bytes, const uint8_t *iv,        \
                    size_t iv_bytes, const OSSL_PARAM params[])                                    \
    {                                                                                              \
        if (RARELY(key != NULL || params != NULL || iv == NULL ||                                  \
                   iv_bytes != descriptor.iv_bytes))                                               \
            return name##_any(context, key, key_bytes, iv, iv_bytes, params);                      \
        return evp_init(context, direction, NULL, 0, iv, descriptor.iv_bytes);                     \
    }

/*
 * Where OpenSSL enters evp_update or evp_cipher. AAD, which has no output, is not counted. Counting
 * has a function of its own, so that the usual path saves no registers. Where that path starts
 * within a cache line moves a 16 KiB record by 1.5% on Zen 5.
 */
#define DEFINE_ENTRY(call)                                                                         \
    OUT_OF_LINE int count_and_##call(void *context, uint8_t *out, size_t *written, size_t room,    \
                                     const uint8_t *in, size_t bytes)                              \
    {                                                                                              \
        if (out != NULL && !is_negative_length(bytes))                                             \
            cipher_count_bytes(&descriptor, context, bytes);                                       \
        return evp_##call(context, out, written, room, in, bytes);                                 \
    }                                                                                              \
    __attribute__((flatten, aligned(64))) static int enter_##call(void *context, uint8_t *out,     \
                                                                  size_t *written, size_t room,    \
                                                                  const uint8_t *in, size_t bytes) \
    {                                                                                              \
        DATA_INDEPENDENT_TIMING();                                                                 \
        if (has_meter(context))                                                                    \
            return count_and_##call(context, out, written, room, in, bytes);                       \
        return evp_##call(context, out, written, room, in, bytes);                                 \
    }

#define DEFINE_CRYPT_CALL(family, call)                                                            \
    static int evp_##call(void *context, uint8_t *out, size_t *written, size_t room,               \
                          const uint8_t *in, size_t bytes)                                         \
    {                                                                                              \
        return family##_##call(&descriptor, context, out, written, room, in, bytes);               \
    }

#define DEFINE_CALLS(family)                                                                       \
    ALWAYS_INLINE bool evp_init(void *context, enum direction direction, const uint8_t *key,       \
                                size_t key_bytes, const uint8_t *iv, size_t iv_bytes)              \
    {                                                                                              \
        return chained_init(&descriptor, context, direction, key, key_bytes, iv, iv_bytes);        \
    }                                                                                              \
    DEFINE_CRYPT_CALL(family, update)                                                              \
    DEFINE_CRYPT_CALL(family, cipher)                                                              \
    static int evp_final(void *context, uint8_t *out, size_t *written, size_t room)                \
    {                                                                                              \
        return family##_final(&descriptor, context, out, written, room);                           \
    }

/* One cipher's dispatch table, given new_ID. `raw` is its `cipher` call. */
#define DEFINE_FUNCTIONS(id, its_descriptor, bits, raw)                                            \
    static int get_facts_##id(OSSL_PARAM params[])                                                 \
    {                                                                                              \
        return algorithm_get_facts(params, &(its_descriptor), (bits) / 8);                         \
    }                                                                                              \
    static const OSSL_DISPATCH functions_##id[] = {                                                \
        DISPATCH(OSSL_FUNC_CIPHER_NEWCTX, new_##id),                                               \
        DISPATCH(OSSL_FUNC_CIPHER_ENCRYPT_INIT, encrypt_init),                                     \
        DISPATCH(OSSL_FUNC_CIPHER_DECRYPT_INIT, decrypt_init),                                     \
        DISPATCH(OSSL_FUNC_CIPHER_UPDATE, enter_update),                                           \
        DISPATCH(OSSL_FUNC_CIPHER_FINAL, enter_final),                                             \
        DISPATCH(OSSL_FUNC_CIPHER_CIPHER, raw),                                                    \
        DISPATCH(OSSL_FUNC_CIPHER_FREECTX, cipher_free),                                           \
        DISPATCH(OSSL_FUNC_CIPHER_DUPCTX, cipher_duplicate),                                       \
        DISPATCH(OSSL_FUNC_CIPHER_GET_PARAMS, get_facts_##id),                                     \
        DISPATCH(OSSL_FUNC_CIPHER_GET_CTX_PARAMS, get_params),                                     \
        DISPATCH(OSSL_FUNC_CIPHER_SET_CTX_PARAMS, set_params),                                     \
        DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_PARAMS, algorithm_list_facts),                          \
        DISPATCH(OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS, list_gettable),                             \
        DISPATCH(OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS, list_settable),                             \
        {0, NULL},                                                                                 \
    };

#define DEFINE_KEY_SIZE(bits, names)                                                               \
    static void *new_##bits(void *provider)                                                        \
    {                                                                                              \
        return new_context(provider, (bits) / 8);                                                  \
    }                                                                                              \
    DEFINE_FUNCTIONS(bits, descriptor, bits, enter_cipher)

#define DEFINE_SHARED_CALLS                                                                        \
    DEFINE_PARAMS(get, GETTABLE)                                                                   \
    DEFINE_PARAMS(set, SETTABLE)                                                                   \
    DEFINE_INIT(encrypt_init, ENCRYPT)                                                             \
    DEFINE_INIT(decrypt_init, DECRYPT)                                                             \
    DEFINE_ENTRY(update)                                                                           \
    static int enter_final(void *context, uint8_t *out, size_t *written, size_t room)              \
    {                                                                                              \
        DATA_INDEPENDENT_TIMING();                                                                 \
        return evp_final(context, out, written, room);                                             \
    }

#define LIST_ALGORITHM(id, names) {names, FASTAES_PROPERTIES, functions_##id, NULL},

#define DEFINE_CIPHERS(symbol, mode_name)                                                          \
    OUT_OF_LINE void *new_context(void *provider, size_t key_bytes)                                \
    {                                                                                              \
        return cipher_new(provider, &descriptor, key_bytes, mode_name);                            \
    }                                                                                              \
    DEFINE_SHARED_CALLS                                                                            \
    DEFINE_ENTRY(cipher)                                                                           \
    NAMES(DEFINE_KEY_SIZE)                                                                         \
    static const OSSL_ALGORITHM algorithms[] = {NAMES(LIST_ALGORITHM){0}};                         \
    const struct mode_ciphers symbol = {mode_name, &descriptor, algorithms}

#endif
