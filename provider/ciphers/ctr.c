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

/* It can only be 0, which skips to the next block. */
static bool set_num(struct cipher *cipher, OSSL_PARAM *param)
{
    if (!READ_NUMBER((uint64_t){0}, 0))
        return false;
    chain_leave_block(&as_chained(cipher)->chain);
    return true;
}

#define NAMES(CIPHER)                                                                              \
    CIPHER(128, "AES-128-CTR") CIPHER(192, "AES-192-CTR") CIPHER(256, "AES-256-CTR")
#define GETTABLE(PARAM) STREAM_GETTABLE(PARAM)
#define SETTABLE(PARAM) CHAINED_SETTABLE(PARAM, set_num)

DEFINE_CALLS(stream)
DEFINE_CIPHERS(ctr_ciphers, "ctr");
