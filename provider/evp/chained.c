#include "chained.h"

bool chained_check_call(const struct cipher *cipher, const uint8_t *out, size_t room,
                        size_t out_bytes, const uint8_t *in, size_t in_bytes)
{
    if (!cipher->has_key)
        return FAIL(cipher->provider, PROV_R_NO_KEY_SET, "the cipher has no key");
    if (is_negative_length(in_bytes) || (in == NULL && in_bytes != 0) ||
        (out == NULL && out_bytes != 0))
        return FAIL(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED,
                    "a buffer is missing, or the length is negative");
    return cipher_check_room(cipher, room, out_bytes);
}
