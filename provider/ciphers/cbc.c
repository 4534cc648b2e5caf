#include "modes/cbc.h"
#include "evp/algorithm.h"
#include "evp/blocks.h"

static const struct descriptor descriptor = {
    .evp_mode = EVP_CIPH_CBC_MODE,
    .block_bytes = BLOCK_BYTES,
    .iv_bytes = BLOCK_BYTES,
    .rewinds = true,
    .is_serial = true,
    .turns_key = true,
    .context_size = sizeof(struct block_cipher),
    .operations = OPERATION(AES_CBC_ENCRYPT) | OPERATION(AES_CBC_DECRYPT),
    .set_key = keys_set,
    .crypt = cbc_crypt,
};

#define NAMES(CIPHER)                                                                              \
    CIPHER(128, "AES-128-CBC:AES128:2.16.840.1.101.3.4.1.2")                                       \
    CIPHER(192, "AES-192-CBC:AES192:2.16.840.1.101.3.4.1.22")                                      \
    CIPHER(256, "AES-256-CBC:AES256:2.16.840.1.101.3.4.1.42")
#define GETTABLE(PARAM) BLOCK_GETTABLE(PARAM)
#define SETTABLE(PARAM) CHAINED_SETTABLE(PARAM, chained_set_num)

DEFINE_CALLS(block)
DEFINE_CIPHERS(cbc_ciphers, "cbc");
