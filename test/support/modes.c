#include "modes.h"

#include <stdlib.h>
#include <strings.h>

#define WRAPS .feeding = ALL_AT_ONCE, .keeps_direction = true, .wraps = true
#define WRAP_FOLDER "../../keywrap/kwtestvectors/"

const struct mode modes[MODES] = {
    [MODE_GCM] = {"GCM", .feeding = BY_BYTES, .iv_bytes = 12, .is_ctr = true, .tag_bytes = 16,
                  .has_short_tags = true, .has_variable_iv = true, .evp_mode = 6,
                  .names = "AES-%1$zu-GCM:id-aes%1$zu-GCM:2.16.840.1.101.3.4.1.%2$zu",
                  .first_oid = 6, .vectors = "GCM/gcm*.rsp", .vector_count = 47250},
    [MODE_CTR] = {"CTR", .feeding = BY_BYTES, .iv_bytes = 16, .is_ctr = true, .evp_mode = 5,
                  .names = "AES-%1$zu-CTR"},
    [MODE_ECB] = {"ECB", .feeding = BY_BLOCKS, .pads = true, .evp_mode = 1,
                  .names = "AES-%1$zu-ECB:2.16.840.1.101.3.4.1.%2$zu", .first_oid = 1,
                  .vectors = "ECB/*.rsp", .vector_count = 2138},
    [MODE_CBC] = {"CBC", .feeding = BY_BLOCKS, .iv_bytes = 16, .pads = true, .evp_mode = 2,
                  .names = "AES-%1$zu-CBC:AES%1$zu:2.16.840.1.101.3.4.1.%2$zu", .first_oid = 2,
                  .vectors = "CBC/*.rsp", .vector_count = 2138},
    [MODE_CFB] = {"CFB", .feeding = BY_BYTES, .iv_bytes = 16, .evp_mode = 3,
                  .names = "AES-%1$zu-CFB:2.16.840.1.101.3.4.1.%2$zu", .first_oid = 4,
                  .vectors = "CFB/CFB128*.rsp", .vector_count = 2138},
    [MODE_XTS] = {"XTS", .feeding = ALL_AT_ONCE, .iv_bytes = 16, .min_bytes = 16,
                  .has_two_keys = true, .keeps_direction = true, .evp_mode = 0x10001,
                  .names = "AES-%1$zu-XTS:1.3.111.2.1619.0.1.%2$zu", .first_oid = 1,
                  .vectors = "XTS/tweak-128hexstr/*.rsp", .vector_count = 1400},
    [MODE_OCB] = {"OCB", .feeding = BY_BLOCKS, .iv_bytes = 12, .tag_bytes = 16,
                  .has_short_tags = true, .has_variable_iv = true, .evp_mode = 0x10003,
                  .names = "AES-%1$zu-OCB", .vectors = "OCB3/*.txt", .vector_count = 71},
    [MODE_GCM_SIV] = {"GCM-SIV", .feeding = ALL_AT_ONCE, .iv_bytes = 12, .is_ctr = true,
                      .tag_bytes = 16, .evp_mode = 0x10005, .names = "AES-%1$zu-GCM-SIV"},
    [MODE_WRAP] = {"WRAP", WRAPS, .iv_bytes = 8, .min_bytes = 16, .evp_mode = 0x10002,
                   .names =
                       "AES-%1$zu-WRAP:id-aes%1$zu-wrap:AES%1$zu-WRAP:2.16.840.1.101.3.4.1.%2$zu",
                   .first_oid = 5, .vectors = WRAP_FOLDER "KW_A?_???.txt", .vector_count = 3000},
    [MODE_WRAP_PAD] =
        {"WRAP-PAD", WRAPS, .iv_bytes = 4, .min_bytes = 1, .wraps_any_length = true,
         .evp_mode = 0x10002,
         .names =
             "AES-%1$zu-WRAP-PAD:id-aes%1$zu-wrap-pad:AES%1$zu-WRAP-PAD:2.16.840.1.101.3.4.1.%2$zu",
         .first_oid = 8, .vectors = WRAP_FOLDER "KWP_A?_???.txt", .vector_count = 3000},
    [MODE_WRAP_INV] = {"WRAP-INV", WRAPS, .iv_bytes = 8, .min_bytes = 16, .wraps_backwards = true,
                       .evp_mode = 0x10002, .names = "AES-%1$zu-WRAP-INV:AES%1$zu-WRAP-INV",
                       .vectors = WRAP_FOLDER "KW_*_inv.txt", .vector_count = 3000},
    [MODE_WRAP_PAD_INV] = {"WRAP-PAD-INV", WRAPS, .iv_bytes = 4, .min_bytes = 1,
                           .wraps_any_length = true, .wraps_backwards = true, .evp_mode = 0x10002,
                           .names = "AES-%1$zu-WRAP-PAD-INV:AES%1$zu-WRAP-PAD-INV",
                           .vectors = WRAP_FOLDER "KWP_*_inv.txt", .vector_count = 3000},
};

size_t mode_aes_key_bytes(const struct mode *mode, size_t turn)
{
    return mode->has_two_keys ? 16 + 16 * (turn % 2) : 16 + 8 * (turn % 3);
}

bool is_wanted_mode(const struct mode *mode)
{
    const char *wanted = getenv("FASTAES_TEST_MODE");

    return wanted == NULL || strcasecmp(wanted, mode->wraps ? "WRAP" : mode->name) == 0;
}
