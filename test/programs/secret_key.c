/* EVP_SKEY, under conf/openssl.cnf. It needs OpenSSL 3.5. */
#include "tap.h"

#include <openssl/evp.h>

#if OPENSSL_VERSION_PREREQ(3, 5)

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/kdf.h>
#include <openssl/proverr.h>
#include <string.h>
#include <strings.h>

#define DEFAULT "provider=default"

enum { TEXT_BYTES = 100, TAG_BYTES = 16 };

struct message {
    uint8_t text[TEXT_BYTES];
    uint8_t tag[TAG_BYTES];
};

static uint8_t raw_key[] = "thirty-two bytes of key material, and some more";
static const uint8_t iv[] = "sixteen-byte IV.";
static const struct message plain = {.text = "The rest of this message is zeros."};

static EVP_SKEY *import(const char *type, size_t bytes, const char *query)
{
    return EVP_SKEY_import_raw_key(NULL, type, raw_key, bytes, query);
}

static bool belongs_to(const EVP_SKEY *key, const char *provider)
{
    return key != NULL && strcasecmp(EVP_SKEY_get0_provider_name(key), provider) == 0;
}

static bool failed_for(int reason)
{
    bool matches = ERR_GET_REASON(ERR_peek_error()) == reason;

    ERR_clear_error();
    return matches;
}

/* Transforms the message in place. */
static bool run(const char *name, const char *query, EVP_SKEY *key, bool encrypts,
                struct message *message)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, query);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    size_t iv_bytes = (size_t)EVP_CIPHER_get_iv_length(cipher);
    bool has_tag = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_GCM_MODE;
    int written;
    bool succeeded =
        EVP_CipherInit_SKEY(context, cipher, key, iv, iv_bytes, encrypts, NULL) &&
        EVP_CipherUpdate(context, message->text, &written, message->text, TEXT_BYTES) &&
        (!has_tag || encrypts ||
         EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, message->tag) > 0) &&
        EVP_CipherFinal_ex(context, message->text, &written) &&
        (!has_tag || !encrypts ||
         EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, message->tag) > 0);

    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
    return succeeded;
}

static bool accepts(const char *name, const char *query, EVP_SKEY *key)
{
    struct message message = plain;

    return run(name, query, key, true, &message);
}

static bool refuses_as_foreign(const char *name, EVP_SKEY *key)
{
    return key != NULL && !accepts(name, NULL, key) && failed_for(EVP_R_INITIALIZATION_ERROR);
}

static void check_cipher(const char *name, size_t key_bytes)
{
    EVP_SKEY *ours = import("AES", key_bytes, NULL);
    EVP_SKEY *theirs = import("AES", key_bytes, DEFAULT);
    struct message message = plain;
    struct message expected = plain;

    tap_ok(belongs_to(ours, "fastaes") && run(name, NULL, ours, true, &message) &&
               run(name, DEFAULT, theirs, true, &expected) &&
               memcmp(&message, &expected, sizeof message) == 0,
           "%s encrypts as default does", name);
    tap_ok(run(name, NULL, ours, false, &expected) &&
               memcmp(expected.text, plain.text, TEXT_BYTES) == 0,
           "%s decrypts", name);
    EVP_SKEY_free(ours);
    EVP_SKEY_free(theirs);
}

static bool holds_raw_key(const EVP_SKEY *key, size_t expected_bytes)
{
    const unsigned char *raw = NULL;
    size_t bytes = 0;

    return EVP_SKEY_get0_raw_key(key, &raw, &bytes) && bytes == expected_bytes && raw != raw_key &&
           memcmp(raw, raw_key, bytes) == 0;
}

static void check_lengths(void)
{
    bool is_right = true;

    for (size_t bytes = 0; bytes <= sizeof raw_key; bytes++) {
        EVP_SKEY *key = import("AES", bytes, NULL);

        if (bytes == 16 || bytes == 24 || bytes == 32)
            is_right &= holds_raw_key(key, bytes);
        else
            is_right &= key == NULL && failed_for(PROV_R_INVALID_KEY_LENGTH);
        EVP_SKEY_free(key);
    }
    tap_ok(is_right, "keys of 16, 24 and 32 bytes are imported and exported, and no others");
}

static bool import_fails(int selection, OSSL_PARAM param, int reason)
{
    OSSL_PARAM params[] = {param, OSSL_PARAM_END};

    return EVP_SKEY_import(NULL, "AES", NULL, selection, params) == NULL && failed_for(reason);
}

/* The default provider follows the null pointer. */
static void check_init_without_key(EVP_SKEY *key)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, "AES-128-CTR", NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    struct message message = plain;

    tap_ok(EVP_CipherInit_SKEY(context, cipher, key, NULL, 0, true, NULL) &&
               EVP_CipherInit_SKEY(context, NULL, NULL, iv, 16, true, NULL) &&
               EVP_Cipher(context, message.text, message.text, TEXT_BYTES) == TEXT_BYTES &&
               run("AES-128-CTR", NULL, key, false, &message) &&
               memcmp(&message, &plain, sizeof message) == 0,
           "an init with no key keeps the last one");
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
}

static int receive(const OSSL_PARAM params[] ossl_unused, void *receiver ossl_unused)
{
    return 1;
}

static void check_misuse(EVP_SKEY *key)
{
    const char *name = OSSL_SKEY_PARAM_RAW_BYTES;

    tap_ok(import_fails(OSSL_SKEYMGMT_SELECT_ALL,
                        OSSL_PARAM_construct_octet_string("other", raw_key, 16),
                        PROV_R_MISSING_KEY),
           "an import needs raw bytes");
    tap_ok(import_fails(OSSL_SKEYMGMT_SELECT_ALL,
                        OSSL_PARAM_construct_utf8_string(name, (char *)raw_key, 16),
                        PROV_R_FAILED_TO_GET_PARAMETER),
           "they must be an octet string");
    tap_ok(import_fails(OSSL_SKEYMGMT_SELECT_PARAMETERS,
                        OSSL_PARAM_construct_octet_string(name, raw_key, 16), PROV_R_MISSING_KEY),
           "an import must select the secret key");
    tap_ok(!EVP_SKEY_export(key, OSSL_SKEYMGMT_SELECT_PARAMETERS, receive, NULL) &&
               failed_for(PROV_R_MISSING_KEY),
           "so must an export");
    tap_ok(!accepts("AES-256-GCM", NULL, key) && failed_for(PROV_R_INVALID_KEY_LENGTH) &&
               !accepts("AES-192-CTR", NULL, key) && failed_for(PROV_R_INVALID_KEY_LENGTH),
           "a cipher refuses a key of another size");
}

/* A key belongs to one provider. docs/compatibility.md gives these cases and their remedies. */
static void check_limit(EVP_SKEY *key)
{
    EVP_SKEY *named = import("AES", 16, DEFAULT);
    EVP_SKEY *generic = import("GENERIC-SECRET", 16, NULL);
    EVP_SKEY *moved = EVP_SKEY_to_provider(key, NULL, NULL, DEFAULT);
    EVP_SKEY *adopted = EVP_SKEY_to_provider(named, NULL, NULL, NULL);

    tap_ok(refuses_as_foreign("AES-128-CFB8", key), "default's other modes refuse our key");
    tap_ok(!accepts("AES-128-GCM", DEFAULT, key) && failed_for(EVP_R_INITIALIZATION_ERROR),
           "so does any cipher fetched with " DEFAULT);
    tap_ok(accepts("AES-128-CFB8", NULL, named), "they take one imported with " DEFAULT);
    tap_ok(belongs_to(moved, "default") && holds_raw_key(moved, 16) &&
               accepts("AES-128-CFB8", NULL, moved),
           "or moved there");
    tap_ok(refuses_as_foreign("AES-128-GCM", named), "our ciphers refuse default's AES key");
    tap_ok(belongs_to(generic, "default") && refuses_as_foreign("AES-128-GCM", generic),
           "and a generic key, which stays with default");
    tap_ok(accepts("AES-128-GCM", DEFAULT, generic), "a cipher fetched with " DEFAULT " takes it");
    tap_ok(accepts("AES-128-GCM", NULL, adopted), "ours take a default AES key once it is moved");
    EVP_SKEY_free(adopted);
    EVP_SKEY_free(named);
    EVP_SKEY_free(generic);
    EVP_SKEY_free(moved);
}

#if OPENSSL_VERSION_PREREQ(3, 6)

/* Takes and frees two keys from one source, made without and with the preferred manager. */
static void check_placement(const char *source, EVP_SKEY *unplaced, EVP_SKEY *placed)
{
    tap_ok(belongs_to(unplaced, "default") && refuses_as_foreign("AES-256-GCM", unplaced),
           "a key from %s stays with that provider", source);
    tap_ok(belongs_to(placed, "fastaes") && accepts("AES-256-GCM", NULL, placed),
           "unless the caller passes the preferred manager");
    EVP_SKEY_free(unplaced);
    EVP_SKEY_free(placed);
}

static void check_derivation(void)
{
    EVP_KDF *hkdf = EVP_KDF_fetch(NULL, "HKDF", NULL);
    EVP_KDF_CTX *context = EVP_KDF_CTX_new(hkdf);
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("digest", "SHA256", 6),
                           OSSL_PARAM_octet_string("key", raw_key, 32), OSSL_PARAM_END};
    EVP_SKEYMGMT *preferred = EVP_SKEYMGMT_fetch(NULL, "AES", NULL);
    EVP_SKEY *unplaced = EVP_KDF_derive_SKEY(context, NULL, "AES", NULL, 32, params);
    EVP_SKEY *placed = EVP_KDF_derive_SKEY(context, preferred, "AES", NULL, 32, params);

    check_placement("default's KDF", unplaced, placed);
    EVP_SKEYMGMT_free(preferred);
    EVP_KDF_CTX_free(context);
    EVP_KDF_free(hkdf);
}

static void check_key_exchange(void)
{
    EVP_PKEY *pair = EVP_PKEY_Q_keygen(NULL, NULL, "X25519");
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, pair, NULL);
    EVP_SKEYMGMT *preferred = EVP_SKEYMGMT_fetch(NULL, "AES", NULL);

    if (EVP_PKEY_derive_init(context) <= 0 || EVP_PKEY_derive_set_peer(context, pair) <= 0)
        tap_bail_out("cannot start a key exchange");

    EVP_SKEY *unplaced = EVP_PKEY_derive_SKEY(context, NULL, "AES", NULL, 32, NULL);
    EVP_SKEY *placed = EVP_PKEY_derive_SKEY(context, preferred, "AES", NULL, 32, NULL);

    check_placement("default's key exchange", unplaced, placed);
    EVP_SKEYMGMT_free(preferred);
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(pair);
}

#endif

int main(void)
{
    EVP_SKEY *key = import("AES", 16, NULL);

    if (!belongs_to(key, "fastaes"))
        tap_bail_out("fastaes is not the preferred manager of AES keys");
    check_cipher("AES-128-CTR", 16);
    check_cipher("AES-192-CTR", 24);
    check_cipher("AES-256-CTR", 32);
    check_cipher("AES-128-GCM", 16);
    check_cipher("AES-192-GCM", 24);
    check_cipher("AES-256-GCM", 32);
    check_lengths();
    check_init_without_key(key);
    check_misuse(key);
    check_limit(key);
#if OPENSSL_VERSION_PREREQ(3, 6)
    check_derivation();
    check_key_exchange();
#endif
    EVP_SKEY_free(key);
    return tap_done();
}

#endif
