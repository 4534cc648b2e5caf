/* Each allocation that the module makes fails in turn: the call says why, and nothing leaks. */
#include "evp/secret_key.h"
#include "heap.h"
#include "host.h"
#include "tap.h"

#include <stdlib.h>
#include <string.h>

enum { KEY_BYTES = 32, TEXT_BYTES = 20000 };

typedef bool life_fn(struct host *host);

static uint8_t key[2 * KEY_BYTES] = {1}, text[TEXT_BYTES];
static OSSL_provider_init_fn *entry;

static bool encrypts(const struct host_cipher *cipher, void *context, const struct mode *mode)
{
    size_t written, bytes = mode->wraps ? KEY_BYTES : TEXT_BYTES;

    return cipher->encrypt_init(context, key, mode_key_bytes(mode, KEY_BYTES), key, mode->iv_bytes,
                                NULL) &&
           cipher->update(context, text, &written, TEXT_BYTES, text, bytes) &&
           cipher->final(context, text, &written, BLOCK_BYTES);
}

static bool uses_mode(const struct host *host, const struct mode *mode)
{
    struct host_cipher cipher = host_cipher(host, mode, KEY_BYTES);
    void *context = cipher.new_context(host->provider);

    if (context == NULL)
        return false;

    void *copy = encrypts(&cipher, context, mode) ? cipher.copy_context(context) : NULL;
    bool copy_works = copy != NULL && encrypts(&cipher, copy, mode);

    if (!encrypts(&cipher, context, mode))
        tap_bail_out("a context does not survive a failed copy");
    cipher.free_context(copy);
    cipher.free_context(context);
    return copy_works;
}

static bool imports_key(const struct host *host)
{
    const OSSL_DISPATCH *manager = host_offers(host, OSSL_OP_SKEYMGMT)->implementation;
    void *(*import)(void *, int, const OSSL_PARAM *) =
        (__typeof__(import))dispatch_function(manager, OSSL_FUNC_SKEYMGMT_IMPORT);
    void (*release)(void *) =
        (__typeof__(release))dispatch_function(manager, OSSL_FUNC_SKEYMGMT_FREE);
    void *object = import(host->provider, OSSL_SKEYMGMT_SELECT_SECRET_KEY,
                          OCTETS("raw-bytes", key, KEY_BYTES));

    release(object);
    return object != NULL;
}

/* From loading to unloading, as far as the first failure. */
static bool lives(struct host *host)
{
    if (!host_try_start(host, entry))
        return false;

    bool works = imports_key(host);

    for (const struct mode *mode = modes; mode < modes + MODES; mode++)
        works = works && uses_mode(host, mode);
    host_stop(host);
    return works;
}

/* Returns how many allocations there are, or 0 if the failure of one is handled badly. */
static size_t fail_each_allocation(life_fn *life, const struct host *settings)
{
    for (size_t turn = 1;; turn++) {
        struct host host = *settings;
        size_t live_bytes = heap.live_bytes;

        heap.fails_in = turn;

        bool worked = life(&host), has_failed = heap.fails_in == 0;
        bool is_explained = host.errors == 1 && strstr(host.detail, "memory") != NULL;

        heap.fails_in = 0;
        if (heap.live_bytes != live_bytes || (has_failed ? worked || !is_explained : !worked)) {
            tap_note("allocation %zu: %zd bytes leak, and the error is \"%s\"", turn,
                     (ssize_t)(heap.live_bytes - live_bytes), host.detail);
            return 0;
        }
        if (!has_failed)
            return turn - 1;
    }
}

static void check_settings(const char *kernel, const char *ghash)
{
    struct host settings = {.kernel_setting = kernel, .ghash_setting = ghash};
    size_t count = fail_each_allocation(lives, &settings);

    tap_ok(count > 0, "kernel=%s ghash=%s: each of %zu allocations can fail", kernel, ghash, count);
}

static void check_kernel(const struct kernel_case *each)
{
    if (each->can_be_forced)
        check_settings(each->kernel_setting, each->ghash_setting);
}

static void *volatile leak;

static bool leaks_on_failure(struct host *host)
{
    bool works = lives(host);

    if (!works)
        leak = malloc(1);
    return works;
}

static bool fails_silently(struct host *host)
{
    bool works = lives(host);

    host->errors = 0;
    return works;
}

int main(void)
{
    struct host any;

    host_start_any(&any);
    host_stop(&any);
    entry = module_entry();
    check_settings(any.kernel_setting, any.ghash_setting);
    for_each_kernel(check_kernel);
    tap_ok(fail_each_allocation(leaks_on_failure, &any) == 0, "planted: a leak is found");
    tap_ok(fail_each_allocation(fails_silently, &any) == 0, "planted: a silent failure is found");
    return tap_done();
}
