#include "fips.h"

#include <string.h>

/* Null unless the program runs on a shared glibc. */
__attribute__((weak)) const char *gnu_get_libc_version(void);

static int note_active(const OSSL_CORE_HANDLE *handle, void *context)
{
    struct provider *provider = context;
    const char *name = provider->core.provider_name(handle);

    if (strcmp(name, "fips") == 0)
        provider->fips.was_seen = true;
    else if (strcmp(name, "default") == 0)
        provider->fips.default_was_seen = true;
    else if (handle != provider->handle && strcmp(name, "base") != 0)
        provider->fips.may_have_children = true;
    return true;
}

static int note_inactive(const OSSL_CORE_HANDLE *handle, void *context)
{
    struct provider *provider = context;

    if (handle == provider->handle)
        provider->fips.we_went_inactive = true;
    return true;
}

static int ignore_properties(const char *properties ossl_unused, void *context ossl_unused)
{
    return true;
}

/*
 * Another provider may make a child of the library context. If we go inactive during a fetch there,
 * OpenSSL takes one lock twice. glibc refuses the second time, but musl would wait for ever.
 */
static bool is_safe_to_withdraw(const struct provider *provider)
{
    return !provider->fips.may_have_children || gnu_get_libc_version != NULL;
}

/*
 * OpenSSL remembers what a provider has offered until that provider becomes inactive. So undo each
 * activation, and then redo them all. Ciphers that the program already holds keep working.
 * Another thread's fetch counts as an activation too, and may keep this from taking effect.
 */
static void withdraw_ciphers(struct provider *provider)
{
    size_t activations = 0;

    provider->fips.we_went_inactive = false;
    do
        activations++;
    while (provider->core.provider_free(provider->handle, true) &&
           !provider->fips.we_went_inactive);
    while (activations-- > 0)
        (void)provider->core.provider_up_ref(provider->handle, true);
}

/*
 * Registering the callbacks calls note_active for each active provider. They are removed at once,
 * because teardown may come too late for that: after the library context has been freed.
 */
static void look_for_fips(struct provider *provider)
{
    const struct upcalls *core = &provider->core;

    if (core->register_child == NULL ||
        !core->register_child(provider->handle, note_active, note_inactive, ignore_properties,
                              provider))
        return;
    if (provider->fips.was_seen && is_safe_to_withdraw(provider) &&
        atomic_exchange(&provider->fips.ciphers_were_offered, false))
        withdraw_ciphers(provider);
    core->deregister_child(provider->handle);
}

bool fips_takes_over(struct provider *provider)
{
    if (!provider->fips.was_seen)
        look_for_fips(provider);
    if (provider->fips.was_seen)
        return true;
    provider->fips.ciphers_were_offered = true;
    return false;
}
