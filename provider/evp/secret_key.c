#include "secret_key.h"

#include "algorithm.h"
#include "scrub.h"

#include <openssl/err.h>

#define RAW_BYTES "raw-bytes"

struct secret_key {
    uint8_t raw[32];
    size_t bytes;
    const struct provider *provider;
};

static bool check_selection(const struct provider *provider, int selection)
{
    return (selection & OSSL_SKEYMGMT_SELECT_SECRET_KEY) != 0 ||
           FAIL(provider, PROV_R_MISSING_KEY, "the selection leaves out the secret key");
}

static bool check_raw_bytes(const struct provider *provider, const OSSL_PARAM *raw)
{
    if (raw == NULL)
        return FAIL(provider, PROV_R_MISSING_KEY, "an AES key needs " RAW_BYTES);
    if (!param_check_octets(provider, raw))
        return false;
    return raw->data_size == 16 || raw->data_size == 24 || raw->data_size == 32 ||
           FAIL(provider, PROV_R_INVALID_KEY_LENGTH, "the key has %zu bytes, not 16, 24 or 32",
                raw->data_size);
}

static void *import_key(void *context, int selection, const OSSL_PARAM params[])
{
    const struct provider *provider = context;
    const OSSL_PARAM *raw = param_find(params, RAW_BYTES);

    if (!check_selection(provider, selection) || !check_raw_bytes(provider, raw))
        return NULL;

    struct secret_key *key = provider_allocate(provider, sizeof *key);

    if (key == NULL) {
        (void)FAIL(provider, ERR_R_MALLOC_FAILURE, "no memory for a key");
        return NULL;
    }
    key->provider = provider;
    key->bytes = raw->data_size;
    scrubbed_copy(key->raw, raw->data, key->bytes);
    return key;
}

/* Never a copy: EVP_SKEY_get0_raw_key keeps the pointer. */
static int export_key(void *object, int selection, OSSL_CALLBACK *receive, void *receiver)
{
    struct secret_key *key = object;
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(RAW_BYTES, key->raw, key->bytes),
                                 OSSL_PARAM_END};

    return check_selection(key->provider, selection) && receive(params, receiver);
}

static void free_key(void *object)
{
    static const struct secret_key blank;
    struct secret_key *key = object;

    if (key == NULL)
        return;
    scrubbed_copy(key->raw, blank.raw, sizeof key->raw);
    provider_free(key->provider, key);
}

static const OSSL_PARAM *importable_params(void *provider ossl_unused)
{
    static const OSSL_PARAM importable[] = {OSSL_PARAM_octet_string(RAW_BYTES, NULL, 0),
                                            OSSL_PARAM_END};

    return importable;
}

static const OSSL_DISPATCH manager_functions[] = {
    DISPATCH(OSSL_FUNC_SKEYMGMT_IMPORT, import_key),
    DISPATCH(OSSL_FUNC_SKEYMGMT_EXPORT, export_key),
    DISPATCH(OSSL_FUNC_SKEYMGMT_FREE, free_key),
    DISPATCH(OSSL_FUNC_SKEYMGMT_IMP_SETTABLE_PARAMS, importable_params),
    {0, NULL},
};

/* Offering GENERIC-SECRET as well would take the keys of MACs and KDFs away from `default`. */
const OSSL_ALGORITHM secret_key_managers[] = {
    {"AES:2.16.840.1.101.3.4.1", FASTAES_PROPERTIES, manager_functions, NULL},
    {NULL, NULL, NULL, NULL},
};
