/*
 * Naming a provider keeps OpenSSL from loading `default`, and then `speed` has no random numbers.
 * So fastaes loads it. It waits for the first query to do that: loaded any earlier, `default` would
 * come first in OpenSSL's list, and `speed` would measure it instead.
 */
#include "speed_command.h"

#include "system.h"

#include <errno.h>
#include <openssl/provider.h>
#include <string.h>

enum { COMMAND_LINE_BYTES = 4096 };

/* These are NULL in a static program, and the first also in one that keeps libcrypto private. */
#pragma weak OSSL_PROVIDER_load
#pragma weak program_invocation_short_name

/* Returns the length of the NUL-separated arguments, or 0 if they are unreadable or too long. */
static size_t read_command_line(char line[COMMAND_LINE_BYTES])
{
    size_t length = system_read_file("/proc/self/cmdline", line, COMMAND_LINE_BYTES);

    return length > 0 && length < COMMAND_LINE_BYTES && line[length - 1] == '\0' ? length : 0;
}

static const char *next_argument(const char *argument)
{
    return argument + strlen(argument) + 1;
}

/* OpenSSL takes "-provider NAME" and "-provider=NAME", with one dash or two. */
static const char *provider_named_by(const char *argument, const char *end)
{
    static const char option[] = "-provider";

    if (argument[0] == '-' && argument[1] == '-')
        argument++;
    if (strcmp(argument, option) == 0)
        return next_argument(argument) < end ? next_argument(argument) : NULL;
    if (strncmp(argument, option, strlen(option)) == 0 && argument[strlen(option)] == '=')
        return argument + sizeof option;
    return NULL;
}

static bool is_speed_with(const char *own_name, bool allows_others)
{
    char line[COMMAND_LINE_BYTES];
    const char *end = line + read_command_line(line);
    const char *subcommand = end > line ? next_argument(line) : end;
    bool names_us = false;

    if (subcommand == end || strcmp(subcommand, "speed") != 0)
        return false;
    for (const char *argument = subcommand; argument < end; argument = next_argument(argument)) {
        const char *name = provider_named_by(argument, end);

        if (name != NULL && strcmp(name, own_name) == 0)
            names_us = true;
        else if (name != NULL && !allows_others)
            return false;
    }
    return names_us;
}

static bool runs_speed(const struct provider *provider, bool allows_others)
{
    if (&program_invocation_short_name == NULL ||
        strcmp(program_invocation_short_name, "openssl") != 0)
        return false;

    const char *own_name = provider_core_text(provider, "provider-name");

    return own_name != NULL && is_speed_with(own_name, allows_others);
}

bool speed_command_names_us(const struct provider *provider)
{
    return runs_speed(provider, true);
}

void speed_command_assist(const struct provider *provider)
{
    if (OSSL_PROVIDER_load != NULL && runs_speed(provider, false))
        (void)OSSL_PROVIDER_load(NULL, "default");
}
