#include "operation.h"

#include "fatal.h"

#include <string.h>

enum { TLS_HEADER_BYTES = 13, TLS_MOST_BYTES = 16384, SSH_HEADER_BYTES = 4, WHOLE_IV = -1 };
enum { STREAM_MOST_BYTES = 1 << 20 };

/* XTS takes two keys, and refuses equal ones. */
static const uint8_t key[64] = "a key of up to thirty-two bytes, and a second one for the tweak";
static const uint8_t iv[16] = "an IV for all..";
static const uint8_t aad[TLS_HEADER_BYTES] = "a TLS header";

static bool control(EVP_CIPHER_CTX *context, int command, int number, const void *data)
{
    return libcrypto.EVP_CIPHER_CTX_ctrl(context, command, number, (void *)data) > 0;
}

static bool get_tag(EVP_CIPHER_CTX *context, struct message *message)
{
    return !message->cipher->has_tag ||
           control(context, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, message->tag);
}

static bool set_tag(EVP_CIPHER_CTX *context, const struct message *message)
{
    return !message->cipher->has_tag ||
           control(context, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, message->tag);
}

/* ---- TLS 1.3 and most other callers: an IV, any AAD, one update, and the end ---- */

static bool suits_any(const struct cipher *cipher, size_t bytes)
{
    return bytes >= cipher->least_bytes && bytes <= cipher->most_bytes;
}

static bool set_up_plainly(EVP_CIPHER_CTX *context, const EVP_CIPHER *evp,
                           const struct cipher *cipher, bool encrypting)
{
    return libcrypto.EVP_CipherInit_ex(context, evp, NULL, key, iv, encrypting) &&
           (!cipher->can_pad || libcrypto.EVP_CIPHER_CTX_set_padding(context, 0));
}

static bool needs_final(const struct cipher *cipher)
{
    return cipher->has_tag || cipher->can_pad;
}

static bool seal(EVP_CIPHER_CTX *context, struct message *message)
{
    const struct cipher *cipher = message->cipher;
    int early = 0, late = 0;
    bool succeeded =
        (!cipher->takes_aad ||
         libcrypto.EVP_EncryptUpdate(context, NULL, &early, aad, sizeof aad)) &&
        libcrypto.EVP_EncryptUpdate(context, message->out, &early, message->in, message->bytes) &&
        (!needs_final(cipher) ||
         libcrypto.EVP_EncryptFinal_ex(context, message->out + early, &late));

    message->sealed_bytes = early + late;
    return succeeded && get_tag(context, message);
}

static bool unseal(EVP_CIPHER_CTX *context, struct message *message)
{
    const struct cipher *cipher = message->cipher;
    int written;

    return set_tag(context, message) &&
           (!cipher->takes_aad ||
            libcrypto.EVP_DecryptUpdate(context, NULL, &written, aad, sizeof aad)) &&
           libcrypto.EVP_DecryptUpdate(context, message->out, &written, message->in,
                                       message->sealed_bytes) &&
           (!needs_final(cipher) ||
            libcrypto.EVP_DecryptFinal_ex(context, message->out + written, &written));
}

static bool set_iv(EVP_CIPHER_CTX *context, bool encrypting)
{
    return libcrypto.EVP_CipherInit_ex(context, NULL, NULL, NULL, iv, encrypting);
}

static bool encrypt(EVP_CIPHER_CTX *context, struct message *message)
{
    return set_iv(context, true) && seal(context, message);
}

static bool decrypt(EVP_CIPHER_CTX *context, struct message *message)
{
    return set_iv(context, false) && unseal(context, message);
}

static bool suits_padding(const struct cipher *cipher, size_t bytes)
{
    (void)bytes;
    return cipher->can_pad;
}

static bool set_up_padding(EVP_CIPHER_CTX *context, const EVP_CIPHER *evp,
                           const struct cipher *cipher, bool encrypting)
{
    (void)cipher;
    return libcrypto.EVP_CipherInit_ex(context, evp, NULL, key, iv, encrypting);
}

/* ---- A stream: updates of one size, with no init or final between them ---- */

/* Longer updates could reach the limit on a GCM message. */
static bool suits_stream(const struct cipher *cipher, size_t bytes)
{
    return cipher->takes_pieces && bytes <= STREAM_MOST_BYTES;
}

static bool encrypt_more(EVP_CIPHER_CTX *context, struct message *message)
{
    int written;

    return libcrypto.EVP_EncryptUpdate(context, message->out, &written, message->in,
                                       message->bytes);
}

static bool decrypt_more(EVP_CIPHER_CTX *context, struct message *message)
{
    int written;

    return libcrypto.EVP_DecryptUpdate(context, message->out, &written, message->in,
                                       message->bytes);
}

/* ---- The parts of a message ---- */

static bool suits_hash(const struct cipher *cipher, size_t bytes)
{
    return cipher->takes_aad && suits_any(cipher, bytes);
}

static bool finish(EVP_CIPHER_CTX *context, struct message *message)
{
    int written;

    return !message->cipher->has_tag ||
           (libcrypto.EVP_EncryptFinal_ex(context, message->out, &written) &&
            get_tag(context, message));
}

static bool hash(EVP_CIPHER_CTX *context, struct message *message)
{
    int written;

    return set_iv(context, true) &&
           libcrypto.EVP_EncryptUpdate(context, NULL, &written, message->in, message->bytes) &&
           finish(context, message);
}

static bool suits_key(const struct cipher *cipher, size_t bytes)
{
    (void)cipher;
    (void)bytes;
    return true;
}

static bool set_key(EVP_CIPHER_CTX *context, struct message *message)
{
    (void)message;
    return libcrypto.EVP_CipherInit_ex(context, NULL, NULL, key, NULL, true);
}

static bool suits_iv(const struct cipher *cipher, size_t bytes)
{
    return cipher->has_iv && suits_any(cipher, bytes);
}

static bool encrypt_nothing(EVP_CIPHER_CTX *context, struct message *message)
{
    return set_iv(context, true) && finish(context, message);
}

/* ---- TLS 1.2: the header as a parameter, then one update on the whole record ---- */

static bool suits_tls12(const struct cipher *cipher, size_t bytes)
{
    return cipher->evp_mode == EVP_CIPH_GCM_MODE && bytes <= TLS_MOST_BYTES;
}

/*
 * GCM then counts its own IVs. OpenSSH gives the whole first IV, as here. libssl gives four bytes
 * and lets the rest be random, which costs the same for each record but could not be compared.
 */
static bool set_up_counting(EVP_CIPHER_CTX *context, const EVP_CIPHER *evp,
                            const struct cipher *cipher, bool encrypting)
{
    return libcrypto.EVP_CipherInit_ex(context, evp, NULL, NULL, iv, encrypting) &&
           (!cipher->has_tag || control(context, EVP_CTRL_GCM_SET_IV_FIXED, WHOLE_IV, iv)) &&
           libcrypto.EVP_CipherInit_ex(context, NULL, NULL, key, NULL, encrypting);
}

static bool set_tls_header(EVP_CIPHER_CTX *context, int length)
{
    /* The sequence number, then "application data", TLS 1.2 and the length. */
    uint8_t header[TLS_HEADER_BYTES] = {[8] = 23, 3, 3, (uint8_t)(length >> 8), (uint8_t)length};

    return control(context, EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header);
}

static bool tls12_encrypt(EVP_CIPHER_CTX *context, struct message *message)
{
    int record_bytes = message->bytes + RECORD_OVERHEAD;
    int written;

    return set_tls_header(context, record_bytes - TAG_BYTES) &&
           libcrypto.EVP_EncryptUpdate(context, message->out, &written, message->out, record_bytes);
}

/* Opening destroys the record, so each time starts with a copy, as if read from a socket. */
static bool tls12_decrypt(EVP_CIPHER_CTX *context, struct message *message)
{
    int record_bytes = message->bytes + RECORD_OVERHEAD;
    int written;

    memcpy(message->out, message->in, (size_t)record_bytes);
    return set_tls_header(context, record_bytes) &&
           libcrypto.EVP_DecryptUpdate(context, message->out, &written, message->out, record_bytes);
}

/* ---- OpenSSH: EVP_Cipher, and no init between packets ---- */

static bool suits_ssh(const struct cipher *cipher, size_t bytes)
{
    (void)bytes;
    return cipher->evp_mode == EVP_CIPH_GCM_MODE || cipher->evp_mode == EVP_CIPH_CTR_MODE;
}

static bool ssh_next_iv(EVP_CIPHER_CTX *context, const struct message *message)
{
    uint8_t last_byte;

    return !message->cipher->has_tag || control(context, EVP_CTRL_GCM_IV_GEN, 1, &last_byte);
}

static bool ssh_packet(EVP_CIPHER_CTX *context, const struct message *message)
{
    bool has_tag = message->cipher->has_tag;

    return (!has_tag || libcrypto.EVP_Cipher(context, NULL, aad, SSH_HEADER_BYTES) >= 0) &&
           libcrypto.EVP_Cipher(context, message->out, message->in, (unsigned)message->bytes) >=
               0 &&
           (!has_tag || libcrypto.EVP_Cipher(context, NULL, NULL, 0) >= 0);
}

static bool ssh_encrypt(EVP_CIPHER_CTX *context, struct message *message)
{
    return ssh_next_iv(context, message) && ssh_packet(context, message) &&
           get_tag(context, message);
}

static bool ssh_decrypt(EVP_CIPHER_CTX *context, struct message *message)
{
    return ssh_next_iv(context, message) && set_tag(context, message) &&
           ssh_packet(context, message);
}

const struct operation operations[OPERATIONS] = {
    [ENCRYPT] = {"encrypt", suits_any, set_up_plainly, encrypt, .sealer = NULL},
    [DECRYPT] = {"decrypt", suits_any, set_up_plainly, decrypt, .sealer = &operations[ENCRYPT]},
    [FRESH] = {"fresh", suits_any, set_up_plainly, seal, .new_context = true},
    [FRESH_DECRYPT] = {"fresh-decrypt", suits_any, set_up_plainly, unseal,
                       .sealer = &operations[FRESH], .new_context = true},
    [TLS12] = {"tls12", suits_tls12, set_up_counting, tls12_encrypt, .whole_record = true},
    [TLS12_DECRYPT] = {"tls12-decrypt", suits_tls12, set_up_counting, tls12_decrypt,
                       .sealer = &operations[TLS12], .whole_record = true},
    [SSH] = {"ssh", suits_ssh, set_up_counting, ssh_encrypt, .sealer = NULL},
    [SSH_DECRYPT] = {"ssh-decrypt", suits_ssh, set_up_counting, ssh_decrypt,
                     .sealer = &operations[SSH]},
    [PADDED] = {"padded", suits_padding, set_up_padding, encrypt, .takes_any_length = true},
    [PADDED_DECRYPT] = {"padded-decrypt", suits_padding, set_up_padding, decrypt,
                        .sealer = &operations[PADDED], .takes_any_length = true},
    [STREAM] = {"stream", suits_stream, set_up_plainly, encrypt_more, .takes_any_length = true},
    [STREAM_DECRYPT] = {"stream-decrypt", suits_stream, set_up_plainly, decrypt_more,
                        .sealer = &operations[STREAM], .takes_any_length = true},
    [HASH] = {"hash", suits_hash, set_up_plainly, hash, .sealer = NULL},
    [SET_KEY] = {"key", suits_key, set_up_plainly, set_key, .no_size = true},
    [SET_IV] = {"iv", suits_iv, set_up_plainly, encrypt_nothing, .no_size = true},
};

const struct operation *operation_named(const char *name)
{
    for (size_t i = 0; i < OPERATIONS; i++)
        if (strcmp(name, operations[i].name) == 0)
            return &operations[i];
    usage_error("no operation \"%s\"", name);
}
