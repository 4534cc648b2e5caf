#include "modes.h"

#include <stdlib.h>
#include <strings.h>

#define WRAPS .feeding = ALL_AT_ONCE, .keeps_direction = true, .wraps = true

const struct mode modes[MODES] = {
    [MODE_GCM] = {"GCM", .feeding = BY_BYTES, .iv_bytes = 12, .counts = true, .tag_bytes = 16,
                  .has_short_tags = true, .has_variable_iv = true},
    [MODE_CTR] = {"CTR", .feeding = BY_BYTES, .iv_bytes = 16, .counts = true},
    [MODE_ECB] = {"ECB", .feeding = BY_BLOCKS, .pads = true},
    [MODE_CBC] = {"CBC", .feeding = BY_BLOCKS, .iv_bytes = 16, .pads = true},
    [MODE_CFB] = {"CFB", .feeding = BY_BYTES, .iv_bytes = 16},
    [MODE_XTS] = {"XTS", .feeding = ALL_AT_ONCE, .iv_bytes = 16, .min_bytes = 16,
                  .has_two_keys = true, .keeps_direction = true},
    [MODE_OCB] = {"OCB", .feeding = BY_BLOCKS, .iv_bytes = 12, .tag_bytes = 16,
                  .has_short_tags = true, .has_variable_iv = true},
    [MODE_GCM_SIV] = {"GCM-SIV", .feeding = ALL_AT_ONCE, .iv_bytes = 12, .counts = true,
                      .tag_bytes = 16},
    [MODE_WRAP] = {"WRAP", WRAPS, .iv_bytes = 8, .min_bytes = 16},
    [MODE_WRAP_PAD] = {"WRAP-PAD", WRAPS, .iv_bytes = 4, .min_bytes = 1, .wraps_any_length = true},
    [MODE_WRAP_INV] = {"WRAP-INV", WRAPS, .iv_bytes = 8, .min_bytes = 16, .wraps_backwards = true},
    [MODE_WRAP_PAD_INV] = {"WRAP-PAD-INV", WRAPS, .iv_bytes = 4, .min_bytes = 1,
                           .wraps_any_length = true, .wraps_backwards = true},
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
