#include "chained.h"

void chained_refuse_call(const struct cipher *cipher, bool has_buffers, size_t room,
                         size_t out_bytes)
{
    if (!cipher->has_key)
        (void)FAIL_AS_DEFAULT(cipher->provider, PROV_R_NO_KEY_SET);
    else if (!has_buffers)
        (void)FAIL(cipher->provider, PROV_R_CIPHER_OPERATION_FAILED,
                   "a buffer is missing, or the length is negative");
    else
        (void)cipher_check_room(cipher, room, out_bytes);
}
