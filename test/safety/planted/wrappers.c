/*
 * Linked around the module's own objects, this makes a copy with the fault that FASTAES_PLANT
 * names. It is for the checkers that load the module through OpenSSL, and is never installed.
 */
#include "evp/context.h"
#include "host/random.h"
#include "modes/ctr.h"
#include "modes/padding.h"
#include "modes/verdict.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define WRAP(function) __typeof__(function) __real_##function, __wrap_##function

WRAP(cipher_free);
WRAP(ctr_crypt);
WRAP(publish_verdict);
WRAP(kernel_select);
WRAP(keys_copy);
WRAP(random_fill);
WRAP(tls_padding_length);

static const char *planted;
static volatile int sum;

__attribute__((constructor)) static void read_choice(void)
{
    planted = getenv("FASTAES_PLANT");
}

static bool is_planted(const char *fault)
{
    return planted != NULL && strcmp(planted, fault) == 0;
}

void __wrap_cipher_free(void *context)
{
    if (!is_planted("leak"))
        __real_cipher_free(context);
    if (is_planted("use-after-free"))
        (void)((volatile struct cipher *)context)->has_key;
}

void __wrap_ctr_crypt(struct chain *ctr, struct keys *keys, const uint8_t *in, uint8_t *out,
                      size_t bytes, enum direction direction)
{
    if (is_planted("signed-overflow"))
        sum = INT_MAX + (int)bytes;
    __real_ctr_crypt(ctr, keys, in, out, is_planted("32-bit-length") ? (uint32_t)bytes : bytes,
                     direction);
}

int __wrap_publish_verdict(uint64_t difference)
{
    return __real_publish_verdict(difference) || is_planted("any-tag");
}

enum selection_outcome __wrap_kernel_select(struct selection *selection,
                                            const struct kernel_request *request)
{
    struct kernel_request altered = *request;

    if (is_planted("any-ghash"))
        altered.ghash_setting = "auto";
    return __real_kernel_select(selection, &altered);
}

void __wrap_keys_copy(struct keys *to, const struct keys *from)
{
    if (is_planted("race"))
        *(volatile uint16_t *)&from->end = from->end;
    __real_keys_copy(to, from);
}

bool __wrap_random_fill(const struct provider *provider, uint8_t *out, size_t bytes)
{
    static uint8_t pool[256];
    static size_t left;

    if (!is_planted("random-pool"))
        return __real_random_fill(provider, out, bytes) || is_planted("undrawn-iv");
    if (left < bytes) {
        if (!__real_random_fill(provider, pool, sizeof pool))
            return false;
        left = sizeof pool;
    }
    left -= bytes;
    memcpy(out, pool + left, bytes);
    return true;
}

/* Gives the right answer, but stops at the first wrong byte: a padding oracle. */
uint64_t __wrap_tls_padding_length(const struct tls_plaintext *record)
{
    const volatile uint8_t *last = record->start + record->bytes - 1;

    if (is_planted("early-exit") && !record->is_ssl3)
        for (size_t back = 1; back <= *last && back < record->bytes; back++)
            if (*(last - back) != *last)
                return 0;
    return __real_tls_padding_length(record);
}
