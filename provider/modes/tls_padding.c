#include "tls_padding.h"

/* RFC 5246, section 6.2.3.2: a last byte p, after p more of the same value. */
uint64_t tls_padding_length(const struct tls_plaintext *record)
{
    const uint8_t *last = record->start + record->bytes - 1;
    uint64_t value = *last;
    uint64_t is_right = mask_if_below(value, record->bytes - record->mac_bytes);
    uint64_t differences = 0;

    if (record->is_ssl3)
        return is_right & mask_if_below(value, BLOCK_BYTES) & (value + 1);

    /* Every byte that could be padding is read, whatever p is. */
    size_t reach = smaller(record->bytes, TLS_MAX_PADDING_BYTES);

    for (size_t back = 1; back < reach; back++)
        differences |= mask_if_below(back - 1, value) & (*(last - back) ^ value);
    return is_right & mask_if_below(differences, 1) & (value + 1);
}
