#include "release.h"

enum { BRANCHES = 7, NEVER = UINT8_MAX };

/* The first patch release with the change, in each branch from 3.0 to 3.6. Later ones have all. */
static const uint8_t first_patch[RELEASE_CHANGES][BRANCHES] = {
    [IV_LENGTH_DISCARDS_IV] = {13, 5, 0, 0, 0, 0, 0},
    [STREAMS_REFUSE_NUM] = {20, NEVER, NEVER, 7, 5, 6, 2},
    [GCM_DRAWS_IV_WHEN_READ] = {NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER},
    [GCM_NAMES_MISSING_TAG] = {NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER},
    [WRAP_WAS_REVISED] = {NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER},
    [GENERATOR_KEEPS_OWN_AES] = {NEVER, NEVER, NEVER, NEVER, NEVER, 0, 0},
};

/* Reads one number of "3.0.13", and passes the dot after it. */
static unsigned int next_number(const char **text)
{
    unsigned int number = 0;

    for (; **text >= '0' && **text <= '9'; ++*text)
        number = 10 * number + (unsigned int)(**text - '0');
    *text += **text == '.';
    return number;
}

static bool has_change(const char *version, enum release_change change)
{
    if (version == NULL || next_number(&version) != 3)
        return true;

    unsigned int branch = next_number(&version);

    return branch >= BRANCHES || next_number(&version) >= first_patch[change][branch];
}

void release_identify(struct provider *provider)
{
    const char *version = provider_core_text(provider, "openssl-version");

    for (enum release_change change = 0; change < RELEASE_CHANGES; change++)
        provider->release_changes |= (uint32_t)has_change(version, change) << change;
}
