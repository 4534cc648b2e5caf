/* The provider's settings, from the environment or from its section of openssl.cnf. */
#ifndef FASTAES_SETTINGS_H
#define FASTAES_SETTINGS_H

#include "provider.h"

struct settings {
    const struct provider *provider;
    /* Only in a static program: its variables, each ending in a NUL. */
    char *environment;
    size_t environment_bytes;
};

/* Queues an error when it fails. */
bool settings_open(struct settings *settings, const struct provider *provider);

/*
 * The variable overrides the key, except in a set-user-ID program. An empty value counts as none.
 * `key` may be NULL. The result lasts until settings_close.
 */
const char *settings_get(const struct settings *settings, const char *key, const char *variable,
                         const char *otherwise);

void settings_close(struct settings *settings);

#endif
