/* The standards' examples and NIST's GCM files, on every kernel and on the tests' reference. */
#include "library.h"
#include "reference.h"
#include "tap.h"
#include "vector.h"

#include <stdlib.h>
#include <string.h>

#define NIST_FOLDER "/usr/lib/python3/dist-packages/cryptography_vectors/ciphers/AES/GCM/"

enum { LONGEST_FIELD = 128, NIST_FILES = 6, VECTORS_PER_FILE = 7875, LIGHT_STRIDE = 29 };

struct field {
    uint8_t size, bytes[LONGEST_FIELD];
};

struct vector {
    struct field key, iv, plaintext, ciphertext, aad, tag;
    bool is_forged;
};

struct collection {
    const char *name;
    size_t count;
    struct vector *vectors;
};

static struct collection collections[3 + NIST_FILES];
static size_t collection_count;

static struct field from_hex(const char *hex)
{
    struct field field = {0};

    for (; field.size < LONGEST_FIELD && OPENSSL_hexchar2int((uint8_t)hex[0]) >= 0; hex += 2)
        field.bytes[field.size++] = (uint8_t)(OPENSSL_hexchar2int((uint8_t)hex[0]) * 16 +
                                              OPENSSL_hexchar2int((uint8_t)hex[1]));
    return field;
}

static struct collection *new_collection(const char *name)
{
    struct collection *collection = &collections[collection_count++];

    *collection = (struct collection){name, 0, calloc(VECTORS_PER_FILE, sizeof(struct vector))};
    if (collection->vectors == NULL)
        tap_bail_out("out of memory");
    return collection;
}

static void add_examples(const char *name, const struct hex_vector *hex)
{
    for (struct collection *collection = new_collection(name); hex->key != NULL; hex++)
        collection->vectors[collection->count++] =
            (struct vector){from_hex(hex->key),        from_hex(hex->iv),  from_hex(hex->plaintext),
                            from_hex(hex->ciphertext), from_hex(hex->aad), from_hex(hex->tag),
                            .is_forged = false};
}

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

static void read_line(struct vector *vector, const char *line)
{
    static const char *const labels[] = {"Key = ", "IV = ", "PT = ", "CT = ", "AAD = ", "Tag = "};
    struct field *fields[] = {&vector->key,        &vector->iv,  &vector->plaintext,
                              &vector->ciphertext, &vector->aad, &vector->tag};

    vector->is_forged |= starts_with(line, "FAIL");
    for (size_t i = 0; i < sizeof labels / sizeof labels[0]; i++)
        if (starts_with(line, labels[i]))
            *fields[i] = from_hex(line + strlen(labels[i]));
}

static void add_nist_file(const char *path)
{
    FILE *file = fopen(path, "r");
    char line[2 * LONGEST_FIELD + 32];
    size_t count = 0;

    if (file == NULL) {
        tap_skip("%s is missing: it comes with python3-cryptography-vectors", path);
        return;
    }

    struct collection *collection = new_collection(path + strlen(NIST_FOLDER));

    while (fgets(line, sizeof line, file) != NULL) {
        count += starts_with(line, "Count = ");
        if (count >= 1 && count <= VECTORS_PER_FILE)
            read_line(&collection->vectors[count - 1], line);
    }
    (void)fclose(file);
    if (count != VECTORS_PER_FILE)
        tap_bail_out("%s has %zu vectors, not %d", path, count, VECTORS_PER_FILE);
    collection->count = count;
}

static EVP_CIPHER_CTX *context;
static EVP_CIPHER *ciphers[2][3]; /* CTR and GCM, by key size */

static bool passes_through(const struct vector *vector, int encrypts, uint8_t *out)
{
    const struct field *in = encrypts ? &vector->plaintext : &vector->ciphertext;
    bool is_gcm = vector->tag.size > 0;
    int length = 0;

    if (!EVP_CipherInit_ex2(context, ciphers[is_gcm][vector->key.size / 8 - 2], NULL, NULL,
                            encrypts, NULL) ||
        (is_gcm &&
         EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, vector->iv.size, NULL) <= 0))
        return false;
    return EVP_CipherInit_ex2(context, NULL, vector->key.bytes, vector->iv.bytes, -1, NULL) &&
           (!is_gcm ||
            EVP_CipherUpdate(context, NULL, &length, vector->aad.bytes, vector->aad.size)) &&
           EVP_CipherUpdate(context, out, &length, in->bytes, in->size) && length == in->size;
}

static bool equals(const uint8_t *bytes, const struct field *field)
{
    return memcmp(bytes, field->bytes, field->size) == 0;
}

static bool encrypts_right(const struct vector *vector)
{
    uint8_t out[LONGEST_FIELD], tag[BLOCK_BYTES];
    int length;

    return passes_through(vector, 1, out) && equals(out, &vector->ciphertext) &&
           EVP_EncryptFinal_ex(context, NULL, &length) &&
           (vector->tag.size == 0 ||
            (EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, vector->tag.size, tag) > 0 &&
             equals(tag, &vector->tag)));
}

static bool decrypts_right(const struct vector *vector)
{
    struct field tag = vector->tag;
    uint8_t out[LONGEST_FIELD];
    int length;

    return passes_through(vector, 0, out) && equals(out, &vector->plaintext) &&
           (tag.size == 0 ||
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, tag.size, tag.bytes) > 0) &&
           EVP_DecryptFinal_ex(context, NULL, &length) == !vector->is_forged;
}

static bool provider_agrees(const struct vector *vector)
{
    return (vector->is_forged || encrypts_right(vector)) && decrypts_right(vector);
}

static bool reference_agrees(const struct vector *vector)
{
    struct reference_message message = {vector->iv.bytes,        vector->aad.bytes,
                                        vector->plaintext.bytes, vector->iv.size,
                                        vector->aad.size,        vector->plaintext.size};
    block counter = {.whole = block_from_bytes(vector->iv.bytes, BLOCK_BYTES)}, tag = {0};
    struct reference_key key;
    uint8_t out[LONGEST_FIELD];

    reference_expand_key(&key, vector->key.bytes, vector->key.size);
    if (vector->tag.size > 0)
        tag = reference_gcm_seal(&key, &message, out);
    else
        reference_ctr(&key, &counter, BLOCK_BYTES, message.plaintext, out, message.text_bytes);
    /* A forged vector has no plaintext to seal. */
    return vector->is_forged ||
           (equals(out, &vector->ciphertext) && equals(tag.bytes, &vector->tag));
}

static void check_collections(const char *label, bool (*agrees)(const struct vector *))
{
    for (const struct collection *each = collections; each < collections + collection_count;
         each++) {
        size_t stride = is_light_run() && each->count == VECTORS_PER_FILE ? LIGHT_STRIDE : 1;
        size_t at = 0;

        while (at < each->count && agrees(&each->vectors[at]))
            at += stride;
        if (!tap_ok(at >= each->count, "%s: %s", label, each->name))
            tap_note("vector %zu of %zu is wrong", at + 1, each->count);
    }
}

static void test_library(const struct library *library)
{
    context = EVP_CIPHER_CTX_new();
    for (size_t i = 0; i < 6; i++)
        ciphers[i / 3][i % 3] = library_fetch(library, i < 3 ? "CTR" : "GCM", 16 + i % 3 * 8);
    check_collections(library->label, provider_agrees);
    EVP_CIPHER_CTX_free(context);
    for (size_t i = 0; i < 6; i++)
        EVP_CIPHER_free(ciphers[i / 3][i % 3]);
}

int main(void)
{
    static const char *const nist_files[NIST_FILES] = {
        NIST_FOLDER "gcmEncryptExtIV128.rsp", NIST_FOLDER "gcmDecrypt128.rsp",
        NIST_FOLDER "gcmEncryptExtIV192.rsp", NIST_FOLDER "gcmDecrypt192.rsp",
        NIST_FOLDER "gcmEncryptExtIV256.rsp", NIST_FOLDER "gcmDecrypt256.rsp",
    };

    add_examples("FIPS 197", fips_197);
    add_examples("SP 800-38A", sp_800_38a);
    add_examples("the GCM specification", gcm_specification);
    for (size_t i = 0; i < NIST_FILES; i++)
        add_nist_file(nist_files[i]);
    check_collections("the reference", reference_agrees);
    for_each_library(test_library);
    return tap_done();
}
