/*
 * The standards' examples and the published files, on every kernel and on the tests' model.
 * usage: vectors [GCM-SIV-FILE...]      With files, it runs only those.
 */
#include "library.h"
#include "model.h"
#include "tap.h"
#include "vector_files.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#define FOLDER "/usr/lib/python3/dist-packages/cryptography_vectors/ciphers/AES/"

enum { MOST_COLLECTIONS = 16, LIGHT_STRIDE = 29, FEW = 100 };

static struct collection collections[MOST_COLLECTIONS];
static size_t collection_count;

static struct collection *new_collection(const char *name, enum mode_id mode)
{
    collections[collection_count] = (struct collection){name, .mode = &modes[mode]};
    return &collections[collection_count++];
}

static void add_files(enum mode_id mode)
{
    size_t count = modes[mode].vector_count;
    char pattern[200];
    glob_t found;

    (void)snprintf(pattern, sizeof pattern, FOLDER "%s", modes[mode].vectors);
    if (glob(pattern, 0, NULL, &found) != 0) {
        tap_skip("%s is missing: it comes with python3-cryptography-vectors", pattern);
        return;
    }

    struct collection *collection = new_collection("the published files", mode);

    for (size_t i = 0; i < found.gl_pathc; i++)
        collection_add_file(collection, found.gl_pathv[i]);
    globfree(&found);
    if (collection->count < count)
        tap_bail_out("%s has %zu vectors, not %zu", pattern, collection->count, count);
}

static void add_all(void)
{
    collection_add_examples(new_collection("FIPS 197", MODE_CTR), fips_197);
    collection_add_examples(new_collection("SP 800-38A", MODE_CTR), sp_800_38a);
    collection_add_examples(new_collection("the GCM specification", MODE_GCM), gcm_specification);
    collection_add_examples(new_collection("RFC 8452", MODE_GCM_SIV), rfc_8452);
    for (enum mode_id mode = 0; mode < MODES; mode++)
        if (modes[mode].vectors != NULL)
            add_files(mode);
}

static EVP_CIPHER_CTX *context;
static EVP_CIPHER *ciphers[MODES][3];

static size_t aes_key_bytes(const struct mode *mode, const struct vector *vector)
{
    return mode->has_two_keys ? vector->key.size / 2 : vector->key.size;
}

static bool equals(const uint8_t *bytes, const struct field *field)
{
    return memcmp(bytes, field->bytes, field->size) == 0;
}

static bool control(int type, const struct field *field, void *data)
{
    return EVP_CIPHER_CTX_ctrl(context, type, (int)field->size, data) > 0;
}

static bool start(const struct mode *mode, const struct vector *vector, int encrypts)
{
    const EVP_CIPHER *cipher = ciphers[mode - modes][aes_key_bytes(mode, vector) / 8 - 2];
    int length;

    if (!EVP_CipherInit_ex2(context, cipher, NULL, NULL, encrypts, NULL))
        return false;
    if (mode->wraps)
        return EVP_CipherInit_ex2(context, NULL, vector->key.bytes, NULL, -1, NULL);
    if (mode->tag_bytes == 0)
        return EVP_CipherInit_ex2(context, NULL, vector->key.bytes, vector->iv.bytes, -1, NULL) &&
               EVP_CIPHER_CTX_set_padding(context, 0);
    return control(EVP_CTRL_AEAD_SET_IVLEN, &vector->iv, NULL) &&
           (mode != &modes[MODE_OCB] || control(EVP_CTRL_AEAD_SET_TAG, &vector->tag, NULL)) &&
           EVP_CipherInit_ex2(context, NULL, vector->key.bytes, vector->iv.bytes, -1, NULL) &&
           (encrypts || control(EVP_CTRL_AEAD_SET_TAG, &vector->tag, vector->tag.bytes)) &&
           EVP_CipherUpdate(context, NULL, &length, vector->aad.bytes, (int)vector->aad.size);
}

static bool comes_out_right(const struct mode *mode, const struct vector *vector, int encrypts)
{
    const struct field *in = encrypts ? &vector->plaintext : &vector->ciphertext;
    const struct field *right = encrypts ? &vector->ciphertext : &vector->plaintext;
    uint8_t out[LONGEST_FIELD], tag[BLOCK_BYTES];
    int early, late;

    if (!start(mode, vector, encrypts))
        return false;
    if (!EVP_CipherUpdate(context, out, &early, in->bytes, (int)in->size))
        return vector->is_forged && mode->wraps;
    if (!EVP_CipherFinal_ex(context, out + early, &late))
        return vector->is_forged;
    return !vector->is_forged && early + late == (int)right->size && equals(out, right) &&
           (!encrypts || mode->tag_bytes == 0 ||
            (control(EVP_CTRL_AEAD_GET_TAG, &vector->tag, tag) && equals(tag, &vector->tag)));
}

/* A forged vector has no plaintext to seal. */
static bool provider_agrees(const struct mode *mode, const struct vector *vector)
{
    return (vector->is_forged || comes_out_right(mode, vector, 1)) &&
           comes_out_right(mode, vector, 0);
}

static bool model_agrees(const struct mode *mode, const struct vector *vector)
{
    struct model_message message = {vector->key.bytes,
                                    aes_key_bytes(mode, vector),
                                    vector->tag.size,
                                    {vector->iv.bytes, vector->aad.bytes, vector->plaintext.bytes,
                                     vector->iv.size, vector->aad.size, vector->plaintext.size}};
    uint8_t out[LONGEST_FIELD];

    return vector->is_forged || (equals(model_seal(mode, &message, out).bytes, &vector->tag) &&
                                 equals(out, &vector->ciphertext));
}

static void check_collections(const char *label,
                              bool (*agrees)(const struct mode *, const struct vector *))
{
    for (const struct collection *each = collections; each < collections + collection_count;
         each++) {
        size_t stride = is_light_run() && each->count > FEW ? LIGHT_STRIDE : 1;
        size_t at = 0;

        if (!is_wanted_mode(each->mode))
            continue;
        while (at < each->count && agrees(each->mode, &each->vectors[at]))
            at += stride;
        if (!tap_ok(at >= each->count && at != 0, "%s: %zu vectors of %s from %s", label,
                    each->count, each->mode->name, each->name))
            tap_note("vector %zu is wrong", at + 1);
    }
}

static void test_library(const struct library *library)
{
    context = EVP_CIPHER_CTX_new();
    for (enum mode_id mode = 0; mode < MODES; mode++)
        for (size_t size = 0; size < 3; size++)
            if (size != 1 || !modes[mode].has_two_keys)
                ciphers[mode][size] = library_fetch(library, modes[mode].name, 16 + 8 * size);
    check_collections(library->label, provider_agrees);
    EVP_CIPHER_CTX_free(context);
    for (size_t i = 0; i < 3 * MODES; i++)
        EVP_CIPHER_free(ciphers[i / 3][i % 3]);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        add_all();
    else
        new_collection("the files given", MODE_GCM_SIV);
    for (int i = 1; i < argc; i++)
        collection_add_file(&collections[0], argv[i]);
    check_collections("the model", model_agrees);
    for_each_library(test_library);
    return tap_done();
}
