#include "modes/ctr.h"
#include "evp/algorithm.h"
#include "evp/stream.h"

static const struct descriptor descriptor = {
    .evp_mode = EVP_CIPH_CTR_MODE,
    .iv_bytes = BLOCK_BYTES,
    .context_size = sizeof(struct stream_cipher),
    .operations = OPERATION(AES_CTR32_PUBLIC) | OPERATION(AES_ECB_ENCRYPT),
    .set_key = keys_set,
    .crypt = ctr_crypt,
};

/*
 * 0 skips to the next block. Older releases also move within the block that is under way. Between
 * blocks they would use stale keystream, or none at all.
 */
static bool set_num(struct cipher *cipher, OSSL_PARAM *param)
{
    struct chain *chain = &as_chained(cipher)->chain;
    uint64_t value;

    if (!stream_read_num(cipher, param, &value))
        return false;
    if (value == 0) {
        chain_leave_block(chain);
        return true;
    }
    if (chain->used == 0)
        return FAIL(cipher->provider, PROV_R_FAILED_TO_GET_PARAMETER,
                    "between two blocks, num can only be 0");
    chain->used = (uint8_t)value;
    return true;
}

#define NAMES(CIPHER)                                                                              \
    CIPHER(128, "AES-128-CTR") CIPHER(192, "AES-192-CTR") CIPHER(256, "AES-256-CTR")
#define GETTABLE(PARAM) STREAM_GETTABLE(PARAM)
#define SETTABLE(PARAM) CHAINED_SETTABLE(PARAM, set_num)

DEFINE_CALLS(stream)
DEFINE_CIPHERS(ctr_ciphers, "ctr");
