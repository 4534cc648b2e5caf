#include "vector_files.h"

#include "tap.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct field from_hex(const char *hex)
{
    static uint8_t nothing[1];
    struct field field = {strspn(hex, "0123456789abcdefABCDEF") / 2, nothing};

    if (field.size != 0)
        field.bytes = malloc(field.size);
    if (field.bytes == NULL || field.size > LONGEST_FIELD)
        tap_bail_out("no room for a field of %zu bytes", field.size);
    for (size_t i = 0; i < field.size; i++)
        field.bytes[i] = (uint8_t)(OPENSSL_hexchar2int((uint8_t)hex[2 * i]) * 16 +
                                   OPENSSL_hexchar2int((uint8_t)hex[2 * i + 1]));
    return field;
}

static struct vector *append(struct collection *collection, const struct hex_vector *hex)
{
    enum { AT_A_TIME = 1024 };

    if (collection->count % AT_A_TIME == 0) {
        void *grown =
            realloc(collection->vectors, (collection->count + AT_A_TIME) * sizeof(struct vector));

        if (grown == NULL)
            tap_bail_out("out of memory");
        collection->vectors = grown;
    }
    collection->vectors[collection->count] = (struct vector){
        from_hex(hex->key), from_hex(hex->iv),  from_hex(hex->plaintext), from_hex(hex->ciphertext),
        from_hex(hex->aad), from_hex(hex->tag), .is_forged = false};
    return &collection->vectors[collection->count++];
}

void collection_add_examples(struct collection *collection, const struct hex_vector *examples)
{
    for (; examples->key != NULL; examples++)
        append(collection, examples);
}

/* What follows "LABEL = ", or NULL. */
static const char *value_of(const char *line, const char *label)
{
    size_t length = strlen(label);

    return strncasecmp(line, label, length) == 0 && strncmp(line + length, " = ", 3) == 0
               ? line + length + 3 + strspn(line + length + 3, " ")
               : NULL;
}

static void read_line(struct vector *vector, const char *line)
{
    const struct {
        const char *label;
        struct field *field;
    } fields[] = {
        {"Key", &vector->key},       {"IV", &vector->iv},
        {"i", &vector->iv},          {"Nonce", &vector->iv},
        {"PT", &vector->plaintext},  {"Plaintext", &vector->plaintext},
        {"CT", &vector->ciphertext}, {"Ciphertext", &vector->ciphertext},
        {"AAD", &vector->aad},       {"Tag", &vector->tag},
        {"K", &vector->key},         {"P", &vector->plaintext},
        {"C", &vector->ciphertext},
    };

    vector->is_forged |= strncmp(line, "FAIL", 4) == 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (value_of(line, fields[i].label) != NULL)
            *fields[i].field = from_hex(value_of(line, fields[i].label));
}

/* OCB's files append the tag to the ciphertext. */
static void split_off_tag(struct vector *vector)
{
    size_t bytes = vector->plaintext.size;

    vector->tag = (struct field){vector->ciphertext.size - bytes, vector->ciphertext.bytes + bytes};
    vector->ciphertext.size = bytes;
}

void collection_add_file(struct collection *collection, const char *path)
{
    static const struct hex_vector empty = {"", "", "", "", "", ""};
    FILE *file = fopen(path, "r");
    char line[2 * LONGEST_FIELD + 32];
    size_t first = collection->count;
    struct vector *vector = NULL;

    if (file == NULL)
        tap_bail_out("cannot read %s", path);
    while (fgets(line, sizeof line, file) != NULL) {
        const char *bits = value_of(line, "DataUnitLen");

        if (value_of(line, "Count") != NULL) {
            vector = append(collection, &empty);
        } else if (bits != NULL && strtoul(bits, NULL, 10) % 8 != 0) {
            collection->count--;
            vector = NULL;
        } else if (vector != NULL) {
            read_line(vector, line);
        }
    }
    (void)fclose(file);
    for (size_t i = first; i < collection->count && collection->mode == &modes[MODE_OCB]; i++)
        split_off_tag(&collection->vectors[i]);
}
