#include "call.h"

#include <errno.h>
#include <time.h>

/* Reading the clock costs as much as a short call, so most of those are only counted. */
enum { ALWAYS_TIMED_CALLS = 1000, ALWAYS_TIMED_BYTES = 32768, SAMPLING_BITS = 4 };
enum { SLOW_NANOSECONDS = 100000 };

static _Thread_local bool is_inside;
static _Thread_local uint64_t calls_so_far;

__attribute__((constructor)) static void start_profiling(void)
{
    int saved_errno = errno;

    counts_open(originals_prepare());
    errno = saved_errno;
}

/* A long call is often interrupted, so it is worth the slower clock that stops meanwhile. */
static int64_t now(const struct call *call)
{
    bool is_long = call->bytes >= ALWAYS_TIMED_BYTES;
    struct timespec time = {0};

    (void)clock_gettime(is_long ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Multiples of the golden ratio fall into step with no pattern of calls. */
static bool is_sampled(int64_t bytes)
{
    uint64_t number = calls_so_far++;

    return number < ALWAYS_TIMED_CALLS || bytes >= ALWAYS_TIMED_BYTES ||
           number * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SAMPLING_BITS) == 0;
}

/* Two readings in a row show what a reading itself adds to an interval. */
void call_restart(struct call *call)
{
    if (call->is_timed) {
        int64_t first = now(call);
        int64_t second = now(call);

        call->nanoseconds = -(second + (second - first));
    }
}

struct call call_enter(const void *caller, unsigned major, int64_t bytes)
{
    struct call call = {
        .original = originals_for(caller, major),
        .is_outermost = !is_inside,
        .is_timed = !is_inside && is_sampled(bytes),
        .bytes = bytes > 0 ? bytes : 0,
    };

    is_inside = true;
    call_restart(&call);
    return call;
}

void call_return(struct call *call)
{
    if (call->is_timed)
        call->nanoseconds += now(call);
    is_inside = !call->is_outermost;
}

void call_identify(struct call *call, const EVP_CIPHER_CTX *context)
{
    const struct originals *original = call->original;
    const EVP_CIPHER *cipher = call->is_outermost && context != NULL
                                   ? original->EVP_CIPHER_CTX_get0_cipher(context)
                                   : NULL;
    const char *name = cipher != NULL ? original->EVP_CIPHER_get0_name(cipher) : NULL;

    if (name == NULL)
        return;

    const OSSL_PROVIDER *provider = original->EVP_CIPHER_get0_provider(cipher);
    struct names names = {
        .cipher = name,
        .provider = provider != NULL ? original->OSSL_PROVIDER_get0_name(provider) : "engine",
        .openssl = original->OpenSSL_version(OPENSSL_VERSION_STRING),
    };

    call->tally = counts_find(&names, context);
}

void call_count(const struct call *call, enum row_index index)
{
    if (call->tally == NULL)
        return;

    struct row *row = &call->tally->rows[index];

    counts_add(&row->calls, 1);
    if (call->bytes != 0)
        counts_add(&row->bytes, call->bytes);

    /* A negative time means that the interruption came between the first two readings. */
    if (call->is_timed && call->nanoseconds > -100) {
        struct samples *samples = call->nanoseconds < SLOW_NANOSECONDS ? &row->brief : &row->slow;

        counts_add(&samples->count, 1);
        counts_add(&samples->nanoseconds, call->nanoseconds);
    }
}

void call_count_data(const struct call *call, const EVP_CIPHER_CTX *context)
{
    if (call->tally == NULL)
        return;

    int size_class = 63 - __builtin_clzll((uint64_t)call->bytes | 1);
    int rows = call->original->EVP_CIPHER_CTX_is_encrypting(context) ? ENCRYPT_ROWS : DECRYPT_ROWS;

    if (size_class >= SIZE_CLASSES)
        size_class = SIZE_CLASSES - 1;
    call_count(call, (enum row_index)(rows + size_class));
}

void call_note(const struct call *call, enum event event, bool has_happened)
{
    if (call->tally != NULL && has_happened)
        counts_add(&call->tally->events[event], 1);
}
