#include "algorithm.h"

static const OSSL_PARAM facts[] = {
    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_MODE, NULL),
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_BLOCK_SIZE, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_AEAD, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_CUSTOM_IV, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_CTS, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_TLS1_MULTIBLOCK, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_HAS_RAND_KEY, NULL),
    OSSL_PARAM_int("encrypt-then-mac", NULL), /* has a macro only from OpenSSL 3.6 */
    OSSL_PARAM_END,
};

const OSSL_PARAM *algorithm_list_facts(void *provider ossl_unused)
{
    return facts;
}

/* OpenSSL passes no provider to this call, so a failure cannot queue an error. */
int algorithm_get_facts(OSSL_PARAM params[], const struct descriptor *mode, size_t key_bytes)
{
    /* In the order of `facts`. Those left out are 0. */
    const uint64_t values[sizeof facts / sizeof *facts] = {
        mode->evp_mode, key_bytes,
        mode->iv_bytes, mode->block_bytes != 0 ? mode->block_bytes : 1,
        mode->is_aead,  mode->has_custom_iv};

    for (OSSL_PARAM *param = params; param != NULL && param->key != NULL; param++)
        for (size_t i = 0; facts[i].key != NULL; i++)
            if (strcmp(param->key, facts[i].key) == 0 &&
                !param_write_number(NULL, param, values[i]))
                return false;
    return true;
}

bool params_visit(struct cipher *cipher, const OSSL_PARAM *list, const OSSL_PARAM *known,
                  param_handler *handler)
{
    for (; known->key != NULL; known++) {
        const OSSL_PARAM *param = param_find(list, known->key);

        if (param != NULL && !handler(cipher, (OSSL_PARAM *)param))
            return false;
    }
    return true;
}
