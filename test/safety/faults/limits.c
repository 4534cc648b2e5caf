/*
 * GCM's limits hold to the byte. The buffers here cannot be touched, so a call that is accepted
 * faults at once, and one that returns has read and written nothing.
 */
#include "evp/gcm_records.h"
#include "fence.h"
#include "host.h"
#include "tap.h"

#include <sys/mman.h>

enum { NONCE_BYTES = 8, PREFIX_BYTES = 5 };

/* From SP 800-38D, and not from the provider's headers. */
#define MAX_TEXT_BYTES (((UINT64_C(1) << 39) - 256) / 8)
/* The bit length of this much is 2^64, one more than the standard allows, as in OpenSSL. */
#define MAX_AAD_BYTES (UINT64_C(1) << 61)

enum input { TEXT, AAD, RECORD };
enum outcome { ACCEPTED, REFUSED, UNCLEAR };

struct attempt {
    struct host *host;
    struct host_cipher cipher;
    void *context;
    uint8_t *out, *in;
    size_t bytes;
    bool has_succeeded;
};

static uint8_t *untouchable;

static void update(void *argument)
{
    struct attempt *attempt = argument;
    size_t written;

    attempt->has_succeeded = attempt->cipher.update(attempt->context, attempt->out, &written,
                                                    attempt->bytes, attempt->in, attempt->bytes);
}

/* Gives text and AAD a short prefix first, so that it is the running total that counts. */
static void prepare(struct attempt *attempt, enum input input, bool is_encrypting)
{
    static uint8_t key[16], prefix[PREFIX_BYTES], header[TLS_HEADER_BYTES] = {[11] = 1};
    const struct host_cipher *cipher = &attempt->cipher;
    void *context = attempt->context;
    size_t written;
    bool is_ready = (is_encrypting ? cipher->encrypt_init : cipher->decrypt_init)(
        context, key, sizeof key, key, GCM_STANDARD_IV_BYTES, NULL);

    if (input == RECORD) {
        is_ready &= cipher->set(context, OCTETS("tlsivfixed", key, 4)) &&
                    cipher->set(context, OCTETS("tlsaad", header, sizeof header));
        attempt->bytes += NONCE_BYTES + GCM_TAG_BYTES;
    } else {
        is_ready &= cipher->update(context, input == TEXT ? prefix : NULL, &written, PREFIX_BYTES,
                                   prefix, PREFIX_BYTES);
        attempt->bytes -= PREFIX_BYTES;
    }
    if (!is_ready)
        tap_bail_out("%s", attempt->host->detail);
}

static enum outcome try_total(struct host *host, enum input input, bool is_encrypting,
                              uint64_t bytes, uint64_t records_before)
{
    struct attempt attempt = {.host = host,
                              .cipher = host_cipher(host, &modes[MODE_GCM], 16),
                              .out = input == AAD ? NULL : untouchable,
                              .in = untouchable,
                              .bytes = (size_t)bytes};
    int errors = host->errors;

    attempt.context = attempt.cipher.new_context(host->provider);
    prepare(&attempt, input, is_encrypting);
    ((struct gcm_cipher *)attempt.context)->message.tls_records_sealed = records_before;

    bool has_faulted = address_of_fault(update, &attempt) != NULL;

    attempt.cipher.free_context(attempt.context);
    return has_faulted                                       ? ACCEPTED
           : !attempt.has_succeeded && host->errors > errors ? REFUSED
                                                             : UNCLEAR;
}

static bool is_the_limit(struct host *host, enum input input, uint64_t bytes)
{
    return try_total(host, input, true, bytes, 0) == ACCEPTED &&
           try_total(host, input, false, bytes, 0) == ACCEPTED &&
           try_total(host, input, true, bytes + 1, 0) == REFUSED &&
           try_total(host, input, false, bytes + 1, 0) == REFUSED;
}

int main(void)
{
    struct host host;

    /* Opening a record reads its tag first, which lies at the far end. */
    untouchable = sizeof(size_t) < sizeof(uint64_t)
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)(MAX_TEXT_BYTES + 4096), PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (untouchable == MAP_FAILED) {
        tap_skip("cannot reserve 64 GiB of addresses");
        return tap_done();
    }
    host_start_any(&host);
    tap_ok(is_the_limit(&host, TEXT, MAX_TEXT_BYTES), "a text ends at 2^36 - 32 bytes");
    tap_ok(is_the_limit(&host, RECORD, MAX_TEXT_BYTES), "so does the payload of a TLS record");
    tap_ok(is_the_limit(&host, AAD, MAX_AAD_BYTES), "AAD ends at 2^61 bytes");
    tap_ok(try_total(&host, RECORD, true, 1, UINT64_MAX - 1) == ACCEPTED &&
               try_total(&host, RECORD, true, 1, UINT64_MAX) == REFUSED,
           "a key seals 2^64 - 1 TLS records");
    tap_ok(!is_the_limit(&host, TEXT, MAX_TEXT_BYTES - 1) &&
               !is_the_limit(&host, TEXT, MAX_TEXT_BYTES + 1),
           "planted: a limit that is off by one is found");
    host_stop(&host);
    return tap_done();
}
