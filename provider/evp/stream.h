/* The stream family: every call returns as many bytes as it was given. */
#ifndef FASTAES_EVP_STREAM_H
#define FASTAES_EVP_STREAM_H

#include "chained.h"
#include "release.h"

struct stream_cipher {
    struct chained_cipher chained;
    const uint8_t *tls_mac; /* in the caller's last output */
};

#define STREAM_GETTABLE(PARAM) CHAINED_GETTABLE(PARAM, ((struct stream_cipher *)cipher)->tls_mac)

/* Reads a value for `num`, which is the place in the current block. */
static inline bool stream_read_num(struct cipher *cipher, OSSL_PARAM *param, uint64_t *value)
{
    return READ_NUMBER(*value,
                       release_has(cipher->provider, STREAMS_REFUSE_NUM) ? 0 : BLOCK_BYTES - 1);
}

ALWAYS_INLINE bool stream_cipher(const struct descriptor *mode, struct chained_cipher *chained,
                                 uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                                 size_t bytes)
{
    keys_prefetch(&chained->base.keys); /* this is all that OpenSSH calls for a packet */
    if (chained_try_pass(mode, chained, out, written, room, in, bytes))
        return true;
    *written = 0; /* only an empty call can still succeed */
    return chained_check_call(&chained->base, out, room, bytes, in, bytes);
}

/* A decrypted TLS record ends with its MAC, which the reported length leaves out. */
OUT_OF_LINE bool stream_update_any(const struct descriptor *mode, struct stream_cipher *stream,
                                   uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                                   size_t bytes)
{
    struct chained_cipher *chained = &stream->chained;

    if (!chained_check_call(&chained->base, out, room, bytes, in, bytes))
        return false;
    *written = bytes;
    chained_crypt(mode, chained, in, out, bytes);
    if (chained->tls_version == 0 || chained->base.direction != DECRYPT ||
        chained->tls_mac_bytes == 0 || bytes == 0)
        return true;
    /* As in OpenSSL, such a record fails silently, and has used up its keystream. */
    if (bytes < chained->tls_mac_bytes)
        return false;
    *written -= (size_t)chained->tls_mac_bytes;
    stream->tls_mac = out + *written;
    return true;
}

ALWAYS_INLINE bool stream_update(const struct descriptor *mode, struct stream_cipher *stream,
                                 uint8_t *out, size_t *written, size_t room, const uint8_t *in,
                                 size_t bytes)
{
    if (RARELY(stream->chained.tls_version != 0) ||
        !chained_try_pass(mode, &stream->chained, out, written, room, in, bytes))
        return stream_update_any(mode, stream, out, written, room, in, bytes);
    return true;
}

ALWAYS_INLINE bool stream_final(const struct descriptor *mode ossl_unused, struct cipher *cipher,
                                uint8_t *out, size_t *written, size_t room)
{
    *written = 0;
    return chained_check_call(cipher, out, room, 0, NULL, 0);
}

#endif
