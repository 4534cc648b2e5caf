#include "registry.h"

#define POINT_AT_MODE(symbol) &(symbol),
#define SEPARATORS ", \t\r\n"

enum { EVERY_MODE = (1 << MODE_COUNT) - 1, LONGEST_QUOTATION = 40 };

static const struct mode_ciphers *const modes[MODE_COUNT] = {EACH_MODE(POINT_AT_MODE)};

static bool word_is(const char *word, size_t length, const char *name)
{
    for (size_t i = 0; i < length; i++)
        if (name[i] != (word[i] >= 'A' && word[i] <= 'Z' ? word[i] - 'A' + 'a' : word[i]))
            return false;
    return name[length] == '\0';
}

static mode_set modes_named(const char *word, size_t length)
{
    for (size_t i = 0; i < MODE_COUNT; i++)
        if (word_is(word, length, modes[i]->name))
            return (mode_set)1 << i;
    return word_is(word, length, "all") ? EVERY_MODE : 0;
}

static mode_set automatic_modes(bool with_serial)
{
    mode_set chosen = 0;

    for (size_t i = 0; i < MODE_COUNT; i++) {
        const struct descriptor *mode = modes[i]->descriptor;

        if (!mode->must_be_named && (with_serial || !mode->is_serial))
            chosen |= (mode_set)1 << i;
    }
    return chosen;
}

static void list_names(char *list, mode_set chosen)
{
    char *end = list;

    for (size_t i = 0; i < MODE_COUNT; i++) {
        if ((chosen >> i & 1) == 0)
            continue;
        if (end != list)
            *end++ = ',';
        for (const char *letter = modes[i]->name; *letter != '\0'; letter++)
            *end++ = *letter;
    }
    *end = '\0';
}

static void list_algorithms(struct offer *offer, mode_set chosen)
{
    OSSL_ALGORITHM *next = offer->algorithms;

    offer->operations = 0;
    for (size_t i = 0; i < MODE_COUNT; i++) {
        if ((chosen >> i & 1) == 0)
            continue;
        offer->operations |= modes[i]->descriptor->operations;
        for (const OSSL_ALGORITHM *each = modes[i]->algorithms; each->algorithm_names != NULL;
             each++)
            *next++ = *each;
    }
    *next = (OSSL_ALGORITHM){0};
}

static bool refuse(const struct offer *offer, const struct provider *provider, const char *word,
                   size_t length)
{
    return FAIL(provider, PROV_R_INVALID_MODE,
                "fastaes: mode \"%.*s\" is unknown; the choices are auto, all, or any of %s",
                (int)smaller(length, LONGEST_QUOTATION), word, offer->all_names);
}

static void list_offer(struct offer *offer)
{
    list_names(offer->names, offer->named | offer->automatic);
    list_algorithms(offer, offer->named | offer->automatic);
}

bool offer_make(struct offer *offer, const struct provider *provider, const char *setting)
{
    offer->named = offer->automatic = 0;
    list_names(offer->all_names, EVERY_MODE);
    for (const char *word = setting; *word != '\0';) {
        size_t length = strcspn(word, SEPARATORS);

        if (word_is(word, length, "auto"))
            offer->automatic = automatic_modes(true);
        else if (length != 0 && modes_named(word, length) == 0)
            return refuse(offer, provider, word, length);
        offer->named |= modes_named(word, length);
        word += length != 0 ? length : 1;
    }
    if ((offer->named | offer->automatic) == 0)
        return refuse(offer, provider, setting, strlen(setting));
    list_offer(offer);
    return true;
}

/* AES in plain C is bitsliced, so one block at a time costs as much as several. */
void offer_suit_kernel(struct offer *offer, const struct kernel *kernel)
{
    if (kernel->aes->needs == 0)
        offer->automatic &= automatic_modes(false);
    list_offer(offer);
}
