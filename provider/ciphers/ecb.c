#include "modes/ecb.h"
#include "evp/algorithm.h"
#include "evp/blocks.h"

static const struct descriptor descriptor = {
    .evp_mode = EVP_CIPH_ECB_MODE,
    .block_bytes = BLOCK_BYTES,
    .turns_key = true,
    .is_shareable = true,
    .context_size = sizeof(struct block_cipher),
    .operations = OPERATION(AES_ECB_ENCRYPT) | OPERATION(AES_ECB_DECRYPT),
    .set_key = keys_set,
    .crypt = ecb_crypt,
};

#define NAMES(CIPHER)                                                                              \
    CIPHER(128, "AES-128-ECB:2.16.840.1.101.3.4.1.1")                                              \
    CIPHER(192, "AES-192-ECB:2.16.840.1.101.3.4.1.21")                                             \
    CIPHER(256, "AES-256-ECB:2.16.840.1.101.3.4.1.41")
#define GETTABLE(PARAM) BLOCK_GETTABLE(PARAM)
#define SETTABLE(PARAM) CHAINED_SETTABLE(PARAM, chained_set_num)

DEFINE_CALLS(block)
DEFINE_CIPHERS(ecb_ciphers, "ecb");
