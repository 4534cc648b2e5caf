#include "cipher.h"

#include "fatal.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef EVP_CIPH_GCM_SIV_MODE /* from OpenSSL 3.2 */
#define EVP_CIPH_GCM_SIV_MODE 0x10005
#endif

enum { XTS_LEAST_BYTES = 16, XTS_MOST_BYTES = 1 << 24, WRAP_UNIT_BYTES = 8 };

static void take_name(struct cipher *cipher, const char *names)
{
    static const char family[] = "aes-";
    char *mode = cipher->name;

    for (size_t i = 0; i < strcspn(names, ":") && i < NAME_BYTES - 1; i++)
        cipher->name[i] = (char)tolower((uint8_t)names[i]);
    if (strncmp(cipher->name, family, strlen(family)) == 0)
        cipher->key_bits = (int)strtol(cipher->name + strlen(family), &mode, 10);
    (void)snprintf(cipher->mode, NAME_BYTES, "%s", mode + strspn(mode, "-"));
}

struct cipher cipher_fetch(OSSL_LIB_CTX *library, const char *names)
{
    struct cipher cipher = {.unit_bytes = 1, .most_bytes = SIZE_MAX};

    take_name(&cipher, names);
    cipher.evp = libcrypto.EVP_CIPHER_fetch(library, cipher.name, NULL);
    if (cipher.evp == NULL)
        fatal("cannot fetch %s: %s", cipher.name, libcrypto_take_error());

    unsigned long flags = libcrypto.EVP_CIPHER_get_flags(cipher.evp);

    cipher.evp_mode = flags & EVP_CIPH_MODE;
    cipher.has_iv = libcrypto.EVP_CIPHER_get_iv_length(cipher.evp) > 0;
    cipher.has_tag = (flags & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
    cipher.takes_aad = cipher.has_tag;
    cipher.takes_pieces = cipher.evp_mode != EVP_CIPH_XTS_MODE &&
                          cipher.evp_mode != EVP_CIPH_GCM_SIV_MODE &&
                          cipher.evp_mode != EVP_CIPH_WRAP_MODE;
    cipher.can_pad = cipher.evp_mode == EVP_CIPH_ECB_MODE || cipher.evp_mode == EVP_CIPH_CBC_MODE;
    if (cipher.can_pad)
        cipher.unit_bytes = (size_t)libcrypto.EVP_CIPHER_get_block_size(cipher.evp);
    if (cipher.evp_mode == EVP_CIPH_WRAP_MODE) {
        bool is_padded = strstr(cipher.name, "-pad") != NULL;

        cipher.unit_bytes = is_padded ? 1 : WRAP_UNIT_BYTES;
        cipher.least_bytes = is_padded ? 1 : 2 * WRAP_UNIT_BYTES;
        cipher.is_variant = strcmp(cipher.mode, "wrap") != 0;
        (void)snprintf(cipher.mode, NAME_BYTES, "wrap");
    }
    if (cipher.evp_mode == EVP_CIPH_XTS_MODE) {
        cipher.least_bytes = XTS_LEAST_BYTES;
        cipher.most_bytes = XTS_MOST_BYTES;
    }
    if (cipher.evp_mode == EVP_CIPH_GCM_SIV_MODE) {
        /* The default provider piles each message's AAD onto the last's, so it would get ever
         * slower, and some of its releases mishandle an empty message. */
        cipher.takes_aad = false;
        cipher.least_bytes = 1;
    }
    return cipher;
}
