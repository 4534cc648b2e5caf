#include "modes/cfb.h"
#include "evp/algorithm.h"
#include "evp/stream.h"

static const struct descriptor descriptor = {
    .evp_mode = EVP_CIPH_CFB_MODE,
    .iv_bytes = BLOCK_BYTES,
    .rewinds = true,
    .is_serial = true,
    .context_size = sizeof(struct stream_cipher),
    .operations =
        OPERATION(AES_CFB_ENCRYPT) | OPERATION(AES_CFB_DECRYPT) | OPERATION(AES_ECB_ENCRYPT),
    .set_key = keys_set,
    .crypt = cfb_crypt,
};

/* With the IV that `updated-iv` gave, this resumes a stream in mid-block. */
static bool set_num(struct cipher *cipher, OSSL_PARAM *param)
{
    uint64_t value;

    if (!stream_read_num(cipher, param, &value))
        return false;
    as_chained(cipher)->chain.used = (uint8_t)value;
    return true;
}

#define NAMES(CIPHER)                                                                              \
    CIPHER(128, "AES-128-CFB:2.16.840.1.101.3.4.1.4")                                              \
    CIPHER(192, "AES-192-CFB:2.16.840.1.101.3.4.1.24")                                             \
    CIPHER(256, "AES-256-CFB:2.16.840.1.101.3.4.1.44")
#define GETTABLE(PARAM) STREAM_GETTABLE(PARAM)
#define SETTABLE(PARAM) CHAINED_SETTABLE(PARAM, set_num)

DEFINE_CALLS(stream)
DEFINE_CIPHERS(cfb_ciphers, "cfb");
