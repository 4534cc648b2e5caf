#include "gcm_cipher.h"

#include "host/params.h"
#include "scrub.h"

#include <string.h>

static bool has_octets(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_OCTET_STRING && param->data != NULL;
}

static bool get_iv(const struct gcm_cipher *gcm, OSSL_PARAM *param)
{
    if (gcm->iv_state == IV_NONE)
        return false;
    if (param->data != NULL && param->data_size < gcm->iv_bytes)
        return FAIL(gcm->base.provider, PROV_R_INVALID_IV_LENGTH, "the IV needs %d bytes",
                    gcm->iv_bytes);
    return param_write_octets(gcm->base.provider, param, gcm->iv, gcm->iv_bytes);
}

ALWAYS_INLINE bool get_tag(const struct gcm_cipher *gcm, OSSL_PARAM *param)
{
    if (gcm->base.direction != ENCRYPT || gcm->tag_bytes == 0 || param->data_size == 0 ||
        param->data_size > GCM_TAG_BYTES)
        return FAIL(gcm->base.provider, PROV_R_INVALID_TAG,
                    "1 to 16 bytes of the tag can be read, after encrypting a message");
    if (param->data_type != OSSL_PARAM_OCTET_STRING)
        return FAIL(gcm->base.provider, PROV_R_FAILED_TO_SET_PARAMETER, "tag is an octet string");
    if (param->data_size != GCM_TAG_BYTES || param->data == NULL)
        return param_write_octets(gcm->base.provider, param, gcm->tag.bytes, param->data_size);
    param->return_size = GCM_TAG_BYTES;
    memcpy(param->data, gcm->tag.bytes, GCM_TAG_BYTES);
    return true;
}

static bool get_generated_iv(struct gcm_cipher *gcm, OSSL_PARAM *param)
{
    size_t asked = param->data_size;
    size_t bytes = asked == 0 || asked > gcm->iv_bytes ? gcm->iv_bytes : asked;

    if (!has_octets(param) || !gcm_iv_generate(gcm, param->data, bytes))
        return false;
    param->return_size = bytes;
    return true;
}

static bool get_param(void *context, enum param_id id, OSSL_PARAM *param)
{
    struct gcm_cipher *gcm = context;
    const struct provider *provider = gcm->base.provider;

    switch (id) {
    case PARAM_TAG:
        return get_tag(gcm, param);
    case PARAM_IVLEN:
        return param_write_number(provider, param, gcm->iv_bytes);
    case PARAM_KEYLEN:
        return param_write_number(provider, param, gcm->base.key_bytes);
    case PARAM_TAGLEN:
        return param_write_number(provider, param,
                                  gcm->tag_bytes != 0 ? gcm->tag_bytes : GCM_TAG_BYTES);
    case PARAM_IV:
    case PARAM_UPDATED_IV:
        return get_iv(gcm, param);
    case PARAM_TLS_AAD_PAD:
        return param_write_number(provider, param, gcm->has_seen_tls_header ? GCM_TAG_BYTES : 0);
    case PARAM_TLS_IV_GENERATE:
        return get_generated_iv(gcm, param);
    case PARAM_IV_GENERATED:
        return param_write_number(provider, param, gcm->iv_was_drawn);
    default:
        return true;
    }
}

ALWAYS_INLINE bool set_tag(struct gcm_cipher *gcm, const OSSL_PARAM *param)
{
    if (!has_octets(param) || param->data_size > GCM_TAG_BYTES)
        return FAIL(gcm->base.provider, PROV_R_FAILED_TO_GET_PARAMETER,
                    "tag must be an octet string of at most 16 bytes");
    if (gcm->base.direction != DECRYPT || param->data_size == 0)
        return FAIL(gcm->base.provider, PROV_R_INVALID_TAG,
                    "a tag of 1 to 16 bytes can be set, when decrypting");
    if (param->data_size == GCM_TAG_BYTES)
        memcpy(gcm->tag.bytes, param->data, GCM_TAG_BYTES);
    else
        scrubbed_copy(gcm->tag.bytes, param->data, param->data_size);
    gcm->tag_bytes = (uint8_t)param->data_size;
    return true;
}

static bool set_iv_length(struct gcm_cipher *gcm, const OSSL_PARAM *param)
{
    uint64_t bytes;

    if (!param_read_number(gcm->base.provider, param, SIZE_MAX, &bytes) ||
        !gcm_check_iv_length(gcm, bytes))
        return false;
    if (bytes != gcm->iv_bytes && gcm->iv_state != IV_NONE)
        gcm->iv_state = IV_SPENT;
    gcm->iv_bytes = (uint8_t)bytes;
    return true;
}

static bool set_param(void *context, enum param_id id, OSSL_PARAM *param)
{
    struct gcm_cipher *gcm = context;

    switch (id) {
    case PARAM_TAG:
        return set_tag(gcm, param);
    case PARAM_IVLEN:
        return set_iv_length(gcm, param);
    case PARAM_TLS_AAD:
        return param_check_octets(gcm->base.provider, param) &&
               gcm_tls_set_header(gcm, param->data, param->data_size);
    case PARAM_TLS_IV_FIXED:
        return param_check_octets(gcm->base.provider, param) &&
               gcm_iv_set_fixed_part(gcm, param->data, param->data_size);
    case PARAM_TLS_IV_INVOCATION:
        return has_octets(param) && gcm_iv_set_invocation_part(gcm, param->data, param->data_size);
    default:
        return true;
    }
}

int gcm_cipher_get_params(void *context, OSSL_PARAM params[])
{
    const struct gcm_cipher *gcm = context;

    if (IS_ONLY_PARAM(params, "tag"))
        return get_tag(gcm, params);
    if (IS_ONLY_PARAM(params, "ivlen"))
        return param_write_number(gcm->base.provider, params, gcm->iv_bytes);
    return params_visit(context, params, get_param);
}

int gcm_cipher_set_params(void *context, const OSSL_PARAM params[])
{
    if (IS_ONLY_PARAM(params, "tag"))
        return set_tag(context, params);
    return params_visit(context, params, set_param);
}

const OSSL_PARAM *gcm_cipher_gettable_params(void *context ossl_unused, void *provider ossl_unused)
{
    static const OSSL_PARAM gettable[] = {
        OSSL_PARAM_size_t("keylen", NULL),
        OSSL_PARAM_size_t("ivlen", NULL),
        OSSL_PARAM_size_t("taglen", NULL),
        OSSL_PARAM_octet_string("iv", NULL, 0),
        OSSL_PARAM_octet_string("updated-iv", NULL, 0),
        OSSL_PARAM_octet_string("tag", NULL, 0),
        OSSL_PARAM_size_t("tlsaadpad", NULL),
        OSSL_PARAM_octet_string("tlsivgen", NULL, 0),
        OSSL_PARAM_uint("iv-generated", NULL),
        OSSL_PARAM_END,
    };

    return gettable;
}

const OSSL_PARAM *gcm_cipher_settable_params(void *context ossl_unused, void *provider ossl_unused)
{
    static const OSSL_PARAM settable[] = {
        OSSL_PARAM_size_t("ivlen", NULL),
        OSSL_PARAM_octet_string("tag", NULL, 0),
        OSSL_PARAM_octet_string("tlsaad", NULL, 0),
        OSSL_PARAM_octet_string("tlsivfixed", NULL, 0),
        OSSL_PARAM_octet_string("tlsivinv", NULL, 0),
        OSSL_PARAM_END,
    };

    return settable;
}
