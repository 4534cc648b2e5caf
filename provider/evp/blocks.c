#include "blocks.h"

#include "host/random.h"

#include <openssl/prov_ssl.h>

#define REFUSE(chained) FAIL_AS_DEFAULT((chained)->base.provider, PROV_R_CIPHER_OPERATION_FAILED)

/* libssl has placed any explicit IV and MAC, and left room for the padding beyond the input. */
static bool seal_record(const struct descriptor *mode, struct chained_cipher *chained,
                        uint8_t *record, size_t *written, size_t room, size_t bytes)
{
    size_t padding = BLOCK_BYTES - bytes % BLOCK_BYTES;

    if (room < bytes + padding)
        return REFUSE(chained);
    memset(record + bytes, chained->tls_version == SSL3_VERSION ? 0 : (int)padding - 1, padding);
    record[bytes + padding - 1] = (uint8_t)(padding - 1);
    *written = bytes + padding;
    chained_crypt(mode, chained, record, record, bytes + padding);
    return true;
}

static bool has_explicit_iv(uint32_t version)
{
    return version == TLS1_1_VERSION || version == TLS1_2_VERSION || version == DTLS1_VERSION ||
           version == DTLS1_2_VERSION || version == DTLS1_BAD_VER;
}

static bool open_record(const struct descriptor *mode, struct chained_cipher *chained,
                        uint8_t *record, size_t *written, size_t bytes)
{
    uint8_t *mac = ((struct block_cipher *)chained)->tls_mac;
    uint32_t version = chained->tls_version;
    size_t iv_bytes = has_explicit_iv(version) ? BLOCK_BYTES : 0;
    size_t mac_bytes = (size_t)chained->tls_mac_bytes;

    if (bytes % BLOCK_BYTES != 0)
        return REFUSE(chained);
    /* As in OpenSSL, a record that is refused from here on has still moved the chain. */
    chained_crypt(mode, chained, record, record, bytes);
    if (chained->has_tls_mac) /* or an ECB record writes nothing to the context */
        chained->has_tls_mac = false;
    if ((iv_bytes == 0 && version != TLS1_VERSION && version != SSL3_VERSION) ||
        mac_bytes > TLS_MAX_MAC_BYTES || bytes <= iv_bytes + mac_bytes)
        return REFUSE(chained);

    /* The stand-in for the MAC is drawn for every record, or its cost would reveal bad padding. */
    if (!random_fill(chained->base.provider, mac, mac_bytes))
        return false;
    if (mac_bytes != 0)
        chained->has_tls_mac = true;

    struct tls_plaintext plaintext = {record + iv_bytes, bytes - iv_bytes, mac_bytes,
                                      .is_ssl3 = version == SSL3_VERSION};

    return tls_split_record(&plaintext, mac, written) || REFUSE(chained);
}

/* In TLS and DTLS each update is one whole record, in place. */
static bool process_record(const struct descriptor *mode, struct chained_cipher *chained,
                           uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                           size_t bytes)
{
    if (!chained_check_call(&chained->base, out, room, 0, in, bytes))
        return false;
    if (in == NULL || out != in || room < bytes || chained->padding_is_off)
        return REFUSE(chained);
    return chained->base.direction == ENCRYPT
               ? seal_record(mode, chained, out, written, room, bytes)
               : open_record(mode, chained, out, written, bytes);
}

static void crypt_kept_block(const struct descriptor *mode, struct chained_cipher *chained,
                             uint8_t *out)
{
    chained->chain.kept_bytes = 0;
    chained_crypt(mode, chained, chained->chain.kept.bytes, out, BLOCK_BYTES);
}

bool block_update_any(const struct descriptor *mode, struct chained_cipher *chained, uint8_t *out,
                      size_t *written, size_t room, const uint8_t *in, size_t bytes)
{
    struct chain *chain = &chained->chain;
    size_t available = chain->kept_bytes + bytes;
    size_t held = available != 0 && block_holds_last_back(chained) ? 1 : 0;
    size_t ready = (available - held) / BLOCK_BYTES * BLOCK_BYTES;
    size_t taken = 0, given = 0;

    if (chained->tls_version != 0)
        return process_record(mode, chained, out, written, room, in, bytes);
    if (!chained_check_call(&chained->base, out, room, ready, in, bytes))
        return false;
    if (ready != 0 && chain->kept_bytes != 0) {
        taken = BLOCK_BYTES - (size_t)chain->kept_bytes;
        given = BLOCK_BYTES;
        keep_bytes(&chain->kept, &chain->kept_bytes, in, taken);
        crypt_kept_block(mode, chained, out);
    }
    if (given < ready)
        chained_crypt(mode, chained, in + taken, out + given, ready - given);
    taken += ready - given;
    if (taken < bytes)
        keep_bytes(&chain->kept, &chain->kept_bytes, in + taken, bytes - taken);
    *written = ready;
    return true;
}

bool block_write_last(const struct descriptor *mode, struct chained_cipher *chained, uint8_t *out,
                      size_t *written, size_t room)
{
    size_t kept_bytes = chained->chain.kept_bytes;
    bool adds_padding = chained->base.direction == ENCRYPT && !chained->padding_is_off;

    if (!adds_padding && kept_bytes != BLOCK_BYTES)
        return FAIL_AS_DEFAULT(chained->base.provider, PROV_R_WRONG_FINAL_BLOCK_LENGTH);

    if (!chained_check_call(&chained->base, out, room, BLOCK_BYTES, NULL, 0))
        return false;
    memset(chained->chain.kept.bytes + kept_bytes, (int)(BLOCK_BYTES - kept_bytes),
           BLOCK_BYTES - kept_bytes);
    crypt_kept_block(mode, chained, out);
    *written = BLOCK_BYTES;
    return true;
}
