/*
 * Naming a provider keeps OpenSSL from loading `default`, and then `speed` has no random numbers.
 * Loading `default` while fastaes is initialised would rank it first, and `speed` would measure
 * it. Loaded at the first query, it ranks second.
 */
#include "speed_command.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/provider.h>
#include <string.h>
#include <unistd.h>

enum { COMMAND_LINE_BYTES = 4096 };

/*
 * A weak reference needs no libcrypto to link or to load: it is NULL in a host that keeps its
 * libcrypto private. dlsym would serve too, but would raise the oldest glibc to 2.34.
 */
#pragma weak OSSL_PROVIDER_load

/* Returns the length of the NUL-separated arguments, or 0 if they are unreadable or too long. */
static size_t read_command_line(char line[COMMAND_LINE_BYTES])
{
    int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return 0;

    ssize_t length = read(file, line, COMMAND_LINE_BYTES);

    (void)close(file);
    if (length <= 0 || length == COMMAND_LINE_BYTES || line[length - 1] != '\0')
        return 0;
    return (size_t)length;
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

static bool is_speed_with_only(const char *own_name)
{
    char line[COMMAND_LINE_BYTES];
    const char *end = line + read_command_line(line);
    const char *subcommand = end > line ? next_argument(line) : end;
    bool names_us = false;

    if (subcommand == end || strcmp(subcommand, "speed") != 0)
        return false;
    for (const char *argument = subcommand; argument < end; argument = next_argument(argument)) {
        const char *name = provider_named_by(argument, end);

        if (name != NULL && strcmp(name, own_name) != 0)
            return false;
        names_us |= name != NULL;
    }
    return names_us;
}

void speed_command_assist(const struct provider *provider)
{
    if (OSSL_PROVIDER_load == NULL || strcmp(program_invocation_short_name, "openssl") != 0)
        return;

    const char *own_name = provider_core_text(provider, "provider-name");

    if (own_name != NULL && is_speed_with_only(own_name))
        (void)OSSL_PROVIDER_load(NULL, "default");
}
