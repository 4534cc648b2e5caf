#include "selection.h"

#include "fatal.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SWEEP_END = 1 << 20 };

static const struct list usual_sizes = {6, {"40", "576", "1500", "4096", "imix", "16384"}};
static const struct list usual_operations = {4, {"encrypt", "decrypt", "fresh", "key"}};
static const struct list keystream_operations = {2, {"encrypt", "key"}};
static const struct list sample_sizes = {2, {"576", "16384"}};
static const struct list sample_operations = {4, {"encrypt", "decrypt", "fresh", "fresh-decrypt"}};
static const struct list heap_sizes = {1, {"1500"}};
static const struct list heap_operations = {1, {"encrypt"}};
static const struct list left_to_fastaes = {1, {NULL}};

/* One kernel with one GHASH method, and all of the module's modes. */
struct selection {
    struct plan *plan;
    const struct options *options;
    const struct provider *fastaes;
};

static const struct list *given_or(const struct list *given, const struct list *usual)
{
    return given->count != 0 ? given : usual;
}

/* Each power of two, one byte more, and a ragged size between it and the next. */
static void add_sweep(const struct selection *selection, const struct cipher *cipher,
                      const struct operation *operation)
{
    for (size_t size = 1; size < SWEEP_END; size *= 2) {
        plan_add(selection->plan, selection->fastaes, cipher, operation, size);
        plan_add(selection->plan, selection->fastaes, cipher, operation, size + 1);
        plan_add(selection->plan, selection->fastaes, cipher, operation,
                 size + size / 2 - (size > 4));
    }
    plan_add(selection->plan, selection->fastaes, cipher, operation, SWEEP_END);
}

static void add_size(const struct selection *selection, const struct cipher *cipher,
                     const struct operation *operation, const char *size)
{
    if (strcmp(size, "sweep") == 0)
        add_sweep(selection, cipher, operation);
    else if (strcmp(size, "imix") == 0)
        plan_add(selection->plan, selection->fastaes, cipher, operation, IMIX);
    else
        plan_add(selection->plan, selection->fastaes, cipher, operation,
                 options_number("a size", size, operation->no_size ? 0 : 1, MAX_MESSAGE_BYTES));
}

static void add_rows(const struct selection *selection, const struct cipher *cipher,
                     const struct list *names, const struct list *sizes)
{
    bool wants_all = list_has(names, "all");

    for (size_t o = 0; o < (wants_all ? OPERATIONS : names->count); o++)
        for (size_t s = 0; s < sizes->count; s++)
            add_size(selection, cipher,
                     wants_all ? &operations[o] : operation_named(names->items[o]),
                     sizes->items[s]);
}

static void add_cipher(const struct selection *selection, const struct cipher *cipher)
{
    bool same_both_ways = cipher->evp_mode == EVP_CIPH_CTR_MODE;
    const struct options *options = selection->options;

    if (options->heap) {
        add_rows(selection, cipher, given_or(&options->operations, &heap_operations),
                 given_or(&options->sizes, &heap_sizes));
        return;
    }
    add_rows(
        selection, cipher,
        given_or(&options->operations, same_both_ways ? &keystream_operations : &usual_operations),
        given_or(&options->sizes, &usual_sizes));
}

static bool stands_for_mode(const struct cipher *cipher)
{
    return cipher->key_bits == 128 && !cipher->is_variant;
}

/* For an error message. */
static const char *modes_of(const struct provider *fastaes)
{
    static char text[256];
    size_t used = 0;

    for (size_t i = 0; i < fastaes->cipher_count && used < sizeof text; i++)
        if (stands_for_mode(&fastaes->ciphers[i]))
            used += (size_t)snprintf(text + used, sizeof text - used, "%s%s", used > 0 ? ", " : "",
                                     fastaes->ciphers[i].mode);
    return text;
}

static const struct cipher *cipher_named(const struct provider *fastaes, const char *name)
{
    const struct cipher *cipher = provider_cipher(fastaes, name);

    if (cipher == NULL)
        usage_error("no cipher \"%s\": a name is like aes-128-gcm, and the modes are %s", name,
                    modes_of(fastaes));
    return cipher;
}

static void add_named_ciphers(const struct selection *selection, const struct list *names)
{
    const struct provider *fastaes = selection->fastaes;
    bool wants_all = list_has(names, "all");

    for (size_t i = 0; i < (wants_all ? fastaes->cipher_count : names->count); i++)
        add_cipher(selection,
                   wants_all ? &fastaes->ciphers[i] : cipher_named(fastaes, names->items[i]));
}

/* Hardly any program uses AES-192. */
static bool has_common_key(const struct cipher *cipher)
{
    return cipher->key_bits != 192;
}

static void add_mode(const struct selection *selection, const char *mode)
{
    const struct provider *fastaes = selection->fastaes;
    bool wants_all = strcasecmp(mode, "all") == 0;

    if (!wants_all && !provider_has_mode(fastaes, mode))
        usage_error("no mode \"%s\": there are %s", mode, modes_of(fastaes));
    for (size_t i = 0; i < fastaes->cipher_count; i++) {
        const struct cipher *cipher = &fastaes->ciphers[i];

        if (has_common_key(cipher) && (wants_all || strcasecmp(cipher->mode, mode) == 0))
            add_cipher(selection, cipher);
    }
}

/* `as_set` is the module with the modes that it offers unasked. */
static void add_usual_ciphers(const struct selection *selection, const struct provider *as_set)
{
    const struct provider *fastaes = selection->fastaes;

    for (size_t i = 0; i < as_set->cipher_count; i++)
        if (has_common_key(&as_set->ciphers[i]))
            add_cipher(selection, cipher_named(fastaes, as_set->ciphers[i].name));
    if (options_choose_rows(selection->options))
        return;
    for (size_t i = 0; i < fastaes->cipher_count; i++) {
        const struct cipher *cipher = &fastaes->ciphers[i];

        if (!stands_for_mode(cipher) || provider_has_mode(as_set, cipher->mode))
            continue;
        if (selection->options->heap)
            add_cipher(selection, cipher);
        else
            add_rows(selection, cipher, &sample_operations, &sample_sizes);
    }
}

static void add_named_row(const struct selection *selection, const char *text)
{
    char cipher[NAME_BYTES], operation[NAME_BYTES], size[NAME_BYTES];
    int end = 0;

    if (sscanf(text, "%31[^:]:%31[^:]:%31[^:]%n", cipher, operation, size, &end) != 3 ||
        text[end] != '\0')
        usage_error("a row is like aes-128-gcm:encrypt:1500, not \"%s\"", text);
    add_size(selection, cipher_named(selection->fastaes, cipher), operation_named(operation), size);
}

static void add_kernel(struct plan *plan, const struct options *options, const char *kernel,
                       const char *ghash)
{
    struct settings settings = {kernel, ghash, "all", options->counters ? "on" : NULL};
    struct selection selection = {plan, options, provider_fastaes(options->module, settings)};

    if (options->counters)
        plan->peer =
            provider_fastaes(options->module, (struct settings){kernel, ghash, "all", "off"});
    for (size_t i = 0; i < options->named_rows.count; i++)
        add_named_row(&selection, options->named_rows.items[i]);
    add_named_ciphers(&selection, &options->ciphers);
    for (size_t i = 0; i < options->modes.count; i++)
        add_mode(&selection, options->modes.items[i]);
    if (options->named_rows.count + options->ciphers.count + options->modes.count == 0) {
        /* A script that names no cipher can count on a lead in every result. */
        plan->needs_peers = options->json;
        add_usual_ciphers(
            &selection,
            provider_fastaes(options->module, (struct settings){kernel, ghash, .modes = NULL}));
    }
}

void select_rows(struct plan *plan, const struct options *options)
{
    const struct list *kernels = given_or(&options->kernels, &left_to_fastaes);
    const struct list *ghashes = given_or(&options->ghashes, &left_to_fastaes);

    for (size_t k = 0; k < kernels->count; k++)
        for (size_t g = 0; g < ghashes->count; g++)
            add_kernel(plan, options, kernels->items[k], ghashes->items[g]);
}
