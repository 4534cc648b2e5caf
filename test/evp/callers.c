/* The EVP calls of real programs, each for a series of messages, against the reference. */
#include "library.h"
#include "reference.h"
#include "seeded.h"
#include "tap.h"

#include <openssl/err.h>
#include <string.h>

enum { IV_BYTES = 12, TAG_BYTES = 16, NONCE_BYTES = 8, LONGEST_TEXT = 16385 };

static const int text_lengths[] = {1177, 17, LONGEST_TEXT, 64, 16384, 7};

static EVP_CIPHER_CTX *context;
static const EVP_CIPHER *cipher;
static int encrypts;
static uint8_t key[32], iv[BLOCK_BYTES], aad[16], plaintext[LONGEST_TEXT];
static struct reference_key schedule;

/* A message as a TLS 1.2 record would lay it out. */
static uint8_t record[NONCE_BYTES + LONGEST_TEXT + TAG_BYTES];
static uint8_t *const text = record + NONCE_BYTES;

static bool start(const uint8_t *first_key, const uint8_t *first_iv)
{
    return EVP_CipherInit_ex(context, cipher, NULL, first_key, first_iv, encrypts);
}

static bool init(const uint8_t *new_key, const uint8_t *new_iv)
{
    return EVP_CipherInit_ex(context, NULL, NULL, new_key, new_iv, -1);
}

static bool control(int type, int size, void *data)
{
    return EVP_CIPHER_CTX_ctrl(context, type, size, data) > 0;
}

static bool update(uint8_t *out, const uint8_t *in, int bytes)
{
    int length = -1;

    return EVP_CipherUpdate(context, out, &length, in, bytes) && length == bytes;
}

static bool final(uint8_t *out)
{
    int length = -1;

    return EVP_CipherFinal_ex(context, out, &length) && length == 0;
}

static bool give_tag(int bytes)
{
    return encrypts || control(EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, text + bytes);
}

static bool take_tag(int bytes)
{
    return !encrypts || control(EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, text + bytes);
}

static bool tls13_set_up(void)
{
    return start(NULL, NULL) && control(EVP_CTRL_AEAD_SET_IVLEN, IV_BYTES, NULL) && init(key, NULL);
}

static bool tls13_message(int bytes)
{
    return EVP_CIPHER_CTX_get_iv_length(context) == IV_BYTES && init(NULL, iv) && give_tag(bytes) &&
           update(NULL, aad, 5) && update(text, text, bytes) && final(text + bytes) &&
           take_tag(bytes);
}

static bool tls12_set_up(void)
{
    int version = 0x303;
    size_t mac_bytes = 0;
    const OSSL_PARAM list[] = {OSSL_PARAM_int("tls-version", &version),
                               OSSL_PARAM_size_t("tls-mac-size", &mac_bytes), OSSL_PARAM_END};

    /* The last call learns the random nonce, as the peer will. */
    return start(key, NULL) && control(EVP_CTRL_GCM_SET_IV_FIXED, 4, iv) &&
           EVP_CIPHER_CTX_set_params(context, list) &&
           (!encrypts || EVP_CIPHER_CTX_get_updated_iv(context, iv, IV_BYTES));
}

static bool tls12_message(int bytes)
{
    int whole = NONCE_BYTES + bytes + TAG_BYTES, announced = whole - encrypts * TAG_BYTES, length;
    uint8_t header[EVP_AEAD_TLS1_AAD_LEN];

    memcpy(header, aad, sizeof header);
    header[11] = (uint8_t)(announced >> 8);
    header[12] = (uint8_t)announced;
    if (!encrypts)
        memcpy(record, iv + 4, NONCE_BYTES);
    return EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header) ==
               TAG_BYTES &&
           EVP_CipherUpdate(context, record, &length, record, whole) &&
           length == (encrypts ? whole : bytes) && memcmp(record, iv + 4, NONCE_BYTES) == 0;
}

static bool ssh_gcm_set_up(void)
{
    return start(NULL, iv) && control(EVP_CTRL_GCM_SET_IV_FIXED, -1, iv) && init(key, NULL);
}

/* After some packets the state goes to a new context, as it does between sshd's processes. */
static bool ssh_gcm_message(int bytes)
{
    uint8_t next_iv[IV_BYTES], last_byte;

    return control(EVP_CTRL_GCM_IV_GEN, 1, &last_byte) && last_byte == iv[IV_BYTES - 1] &&
           give_tag(bytes) && EVP_Cipher(context, NULL, aad, 4) == 4 &&
           EVP_Cipher(context, text, text, (unsigned int)bytes) == bytes &&
           EVP_Cipher(context, NULL, NULL, 0) == 0 && take_tag(bytes) &&
           (bytes % 2 == 1 ||
            (control(EVP_CTRL_GCM_IV_GEN, IV_BYTES, next_iv) && start(key, NULL) &&
             control(EVP_CTRL_GCM_SET_IV_FIXED, -1, next_iv)));
}

static bool key_only_set_up(void)
{
    return start(key, NULL);
}

static bool openvpn_message(int bytes)
{
    return init(NULL, iv) && update(NULL, aad, 8) && update(text, text, bytes) && give_tag(bytes) &&
           final(text + bytes) && take_tag(bytes);
}

static bool cms_message(int bytes)
{
    return start(NULL, NULL) && give_tag(bytes) && init(key, iv) && update(text, text, bytes) &&
           final(text + bytes) && take_tag(bytes);
}

static bool quic_message(int bytes)
{
    return init(NULL, iv) && give_tag(bytes) && update(NULL, aad, 11) && update(text, text, 6) &&
           update(text + 6, text + 6, bytes - 6) && final(NULL) && take_tag(bytes);
}

static const struct caller {
    const char *name;
    bool (*set_up)(void);
    bool (*message)(int bytes);
    size_t aad_bytes;
} callers[] = {
    {"TLS 1.3", tls13_set_up, tls13_message, 5},
    {"TLS 1.2", tls12_set_up, tls12_message, EVP_AEAD_TLS1_AAD_LEN},
    {"OpenSSH with GCM", ssh_gcm_set_up, ssh_gcm_message, 4},
    {"OpenVPN", key_only_set_up, openvpn_message, 8},
    {"CMS", key_only_set_up, cms_message, 0},
    {"QUIC", key_only_set_up, quic_message, 11},
};

/* Returns whether the caller got the right result. With `forges`, that is a refusal. */
static bool message_is_right(const struct caller *caller, size_t bytes, bool forges)
{
    static uint8_t sealed[LONGEST_TEXT + TAG_BYTES];
    struct reference_message message = {iv, aad, plaintext, IV_BYTES, caller->aad_bytes, bytes};

    aad[11] = (uint8_t)(bytes >> 8);
    aad[12] = (uint8_t)bytes;

    block tag = reference_gcm_seal(&schedule, &message, sealed);

    memcpy(sealed + bytes, tag.bytes, TAG_BYTES);
    memset(record, 0, sizeof record);
    memcpy(text, encrypts ? plaintext : sealed, encrypts ? bytes : bytes + TAG_BYTES);
    text[bytes - 1] ^= forges;

    bool succeeded = caller->message((int)bytes);

    store_be64(iv + 4, load_be64(iv + 4) + 1);
    if (forges)
        return !succeeded;
    return succeeded && ERR_peek_error() == 0 &&
           memcmp(text, encrypts ? sealed : plaintext, encrypts ? bytes + TAG_BYTES : bytes) == 0;
}

static bool gcm_connection_works(const struct caller *caller)
{
    bool works = caller->set_up();

    for (size_t i = 0; works && i < sizeof text_lengths / sizeof text_lengths[0]; i++)
        if (!is_light_run() || text_lengths[i] != 16384)
            works = message_is_right(caller, (size_t)text_lengths[i], false);
    return works && (encrypts || message_is_right(caller, 32, true));
}

static bool ssh_ctr_connection_works(void)
{
    static uint8_t expected[LONGEST_TEXT];
    block counter = {.whole = load_block(iv)};
    bool works = start(NULL, iv) && init(key, NULL);

    for (int bytes = 16; works && bytes < LONGEST_TEXT; bytes *= 4) {
        uint8_t handed_over[BLOCK_BYTES];

        reference_ctr(&schedule, &counter, BLOCK_BYTES, plaintext, expected, (size_t)bytes);
        works = EVP_Cipher(context, text, plaintext, (unsigned int)bytes) == bytes &&
                memcmp(text, expected, (size_t)bytes) == 0 &&
                EVP_CIPHER_CTX_get_updated_iv(context, handed_over, BLOCK_BYTES) &&
                start(key, handed_over);
    }
    return works;
}

/* With no caller, the connection is OpenSSH's with CTR. */
static bool works_both_ways_with_each_key(const struct library *library,
                                          const struct caller *caller)
{
    bool works = true;

    for (size_t variant = 0; variant < 6; variant++) {
        size_t key_bytes = 16 + variant / 2 * 8;
        EVP_CIPHER *fetched = library_fetch(library, caller != NULL ? "GCM" : "CTR", key_bytes);

        cipher = fetched;
        encrypts = variant % 2 == 0;
        context = EVP_CIPHER_CTX_new();
        reference_expand_key(&schedule, key, key_bytes);
        ERR_clear_error();
        works &= caller != NULL ? gcm_connection_works(caller) : ssh_ctr_connection_works();
        EVP_CIPHER_CTX_free(context);
        EVP_CIPHER_free(fetched);
    }
    return works;
}

static void test_library(const struct library *library)
{
    for (size_t i = 0; i < sizeof callers / sizeof callers[0]; i++)
        tap_ok(works_both_ways_with_each_key(library, &callers[i]), "%s: %s", library->label,
               callers[i].name);
    tap_ok(works_both_ways_with_each_key(library, NULL), "%s: OpenSSH with CTR", library->label);
}

int main(void)
{
    uint64_t seed = 1;

    seeded_fill(&seed, key, sizeof key);
    seeded_fill(&seed, iv, sizeof iv);
    seeded_fill(&seed, aad, sizeof aad);
    seeded_fill(&seed, plaintext, sizeof plaintext);
    with_default_library(test_library);
    for_each_library(test_library);
    return tap_done();
}
