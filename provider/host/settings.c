#include "settings.h"

#include "system.h"

#include <elf.h>
#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>

/* NULL in a static program, which shares no symbols. Its variables come from /proc instead. */
#pragma weak secure_getenv

enum { USUAL_ENVIRONMENT_BYTES = 8192 };

bool settings_open(struct settings *settings, const struct provider *provider)
{
    *settings = (struct settings){.provider = provider};
    if (secure_getenv != NULL || system_auxiliary_value(AT_SECURE, true))
        return true;
    for (size_t capacity = USUAL_ENVIRONMENT_BYTES;; capacity *= 2) {
        settings->environment = provider_allocate(provider, capacity);
        if (settings->environment == NULL)
            return FAIL(provider, ERR_R_MALLOC_FAILURE, "no memory for the environment");
        settings->environment_bytes =
            system_read_file("/proc/self/environ", settings->environment, capacity);
        if (settings->environment_bytes < capacity) {
            settings->environment[settings->environment_bytes] = '\0';
            return true;
        }
        settings_close(settings);
    }
}

static const char *variable_value(const struct settings *settings, const char *name)
{
    if (secure_getenv != NULL)
        return secure_getenv(name);
    for (size_t at = 0, length = strlen(name); at < settings->environment_bytes;) {
        const char *entry = settings->environment + at;

        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry + length + 1;
        at += strlen(entry) + 1;
    }
    return NULL;
}

const char *settings_get(const struct settings *settings, const char *key, const char *variable,
                         const char *otherwise)
{
    const char *value = variable_value(settings, variable);

    if (value == NULL || value[0] == '\0')
        value = key != NULL ? provider_core_text(settings->provider, key) : NULL;
    return value == NULL || value[0] == '\0' ? otherwise : value;
}

void settings_close(struct settings *settings)
{
    if (settings->environment == NULL)
        return;
    memset(settings->environment, 0, settings->environment_bytes); /* it may hold passwords */
    provider_free(settings->provider, settings->environment);
}
