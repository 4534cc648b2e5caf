/*
 * Key, IV, AAD, input, output and tag each touch an unmapped page, first with their last byte and
 * then with their first. What the module should only read is mapped read-only. Any CPU.
 */
#include "fence.h"
#include "plant.h"
#include "seeded.h"
#include "tap.h"

#include <string.h>

enum { MAX_BYTES = 17 * 1024, MAX_IV_BYTES = 128, NONCE_BYTES = 8, HEADER_BYTES = 13 };
enum { MARGIN_BYTES = 64, UNTOUCHED = 0xa5 };

enum side { AT_END, AT_START, SIDES };

struct sweep {
    const struct host *host;
    struct host_cipher cipher;
    void *context;
    enum side side;
    size_t bytes, key_bytes;
    bool is_sound; /* every call succeeded, gave the text back and kept to its output */
};

static struct fence inputs, sealed, opened, tags;

static uint8_t *place(const struct sweep *sweep, const struct fence *fence, size_t bytes)
{
    return sweep->side == AT_START ? fence->start : fence->end - bytes;
}

static uint8_t *input(const struct sweep *sweep, size_t bytes)
{
    return place(sweep, &inputs, bytes);
}

/* The neighbours of a buffer on the side that has no guard page. */
static uint8_t *margin(const struct sweep *sweep, uint8_t *buffer, size_t bytes)
{
    return sweep->side == AT_START ? buffer + bytes : buffer - MARGIN_BYTES;
}

#define CALL(function, ...) (sweep->is_sound &= sweep->cipher.function(sweep->context, __VA_ARGS__))

static void update(struct sweep *sweep, uint8_t *out, const uint8_t *in, size_t bytes)
{
    uint8_t untouched[MARGIN_BYTES];
    size_t written;

    memset(untouched, UNTOUCHED, MARGIN_BYTES);
    memcpy(margin(sweep, out, bytes), untouched, MARGIN_BYTES);
    CALL(update, out, &written, bytes, in, bytes);
    sweep->is_sound &= memcmp(margin(sweep, out, bytes), untouched, MARGIN_BYTES) == 0;
}

static void expect_input(struct sweep *sweep, const uint8_t *text)
{
    sweep->is_sound &= memcmp(text, input(sweep, sweep->bytes), sweep->bytes) == 0;
}

static void open_context(struct sweep *sweep, const char *mode)
{
    sweep->cipher = host_cipher(sweep->host, mode, sweep->key_bytes);
    sweep->context = sweep->cipher.new_context(sweep->host->provider);
    CALL(encrypt_init, input(sweep, sweep->key_bytes), sweep->key_bytes, NULL, 0, NULL);
}

static void close_context(struct sweep *sweep)
{
    sweep->cipher.free_context(sweep->context);
    sweep->context = NULL;
}

/* The second update starts where the first ended, mid-block as a rule. */
static void try_ctr(struct sweep *sweep)
{
    size_t bytes = sweep->bytes;
    uint8_t *first = place(sweep, &sealed, bytes);
    uint8_t *second = place(sweep, &opened, bytes);

    open_context(sweep, "CTR");
    CALL(encrypt_init, NULL, 0, input(sweep, BLOCK_BYTES), BLOCK_BYTES, NULL);
    update(sweep, first, input(sweep, bytes), bytes);
    update(sweep, second, input(sweep, bytes), bytes);
    CALL(decrypt_init, NULL, 0, input(sweep, BLOCK_BYTES), BLOCK_BYTES, NULL);
    update(sweep, first, first, bytes);
    update(sweep, second, second, bytes);
    CALL(get, OCTETS("updated-iv", place(sweep, &tags, BLOCK_BYTES), BLOCK_BYTES));
    expect_input(sweep, first);
    expect_input(sweep, second);
    close_context(sweep);
}

/* AAD and text each come twice, as in try_ctr. */
static void try_gcm(struct sweep *sweep, size_t iv_bytes)
{
    size_t bytes = sweep->bytes, tag_bytes = 1 + bytes % BLOCK_BYTES, written;
    uint8_t *first = place(sweep, &sealed, bytes);
    uint8_t *second = place(sweep, &opened, bytes);
    uint8_t *tag = place(sweep, &tags, tag_bytes);

    open_context(sweep, "GCM");
    CALL(encrypt_init, NULL, 0, input(sweep, iv_bytes), iv_bytes, NULL);
    CALL(update, NULL, &written, bytes, input(sweep, bytes), bytes);
    CALL(update, NULL, &written, bytes, input(sweep, bytes), bytes);
    update(sweep, first, input(sweep, bytes), bytes);
    update(sweep, second, input(sweep, bytes), bytes);
    CALL(final, NULL, &written, 0);
    CALL(get, OCTETS("tag", tag, tag_bytes));

    CALL(decrypt_init, NULL, 0, input(sweep, iv_bytes), iv_bytes, OCTETS("tag", tag, tag_bytes));
    CALL(update, NULL, &written, bytes, input(sweep, bytes), bytes);
    CALL(update, NULL, &written, bytes, input(sweep, bytes), bytes);
    update(sweep, first, first, bytes);
    expect_input(sweep, first);
    update(sweep, first, second, bytes);
    expect_input(sweep, first);
    CALL(final, NULL, &written, 0);
    CALL(get, OCTETS("iv", place(sweep, &tags, iv_bytes), iv_bytes));
    close_context(sweep);
}

static void announce_record(struct sweep *sweep, size_t bytes)
{
    uint8_t *header = place(sweep, &tags, HEADER_BYTES);

    header[HEADER_BYTES - 2] = (uint8_t)(bytes >> 8);
    header[HEADER_BYTES - 1] = (uint8_t)bytes;
    CALL(set, OCTETS("tlsivfixed", input(sweep, 4), 4));
    CALL(set, OCTETS("tlsaad", header, HEADER_BYTES));
}

static void try_tls_record(struct sweep *sweep)
{
    size_t bytes = NONCE_BYTES + sweep->bytes + BLOCK_BYTES;
    uint8_t *record = place(sweep, &sealed, bytes);

    memcpy(record + NONCE_BYTES, input(sweep, sweep->bytes), sweep->bytes);
    open_context(sweep, "GCM");
    announce_record(sweep, bytes - BLOCK_BYTES);
    update(sweep, record, record, bytes);
    CALL(decrypt_init, NULL, 0, NULL, 0, NULL);
    announce_record(sweep, bytes);
    update(sweep, record, record, bytes);
    expect_input(sweep, record + NONCE_BYTES);
    close_context(sweep);
}

/* Every tail of two 512-byte chunks, and the tails of the methods for long texts. */
static size_t next_length(size_t bytes)
{
    if (is_light_run())
        return bytes < 160 ? bytes + 1 : bytes + bytes / 4 + 1;
    return bytes < 1100 || (bytes >= 8192 && bytes < 8192 + 512) ? bytes + 1
           : bytes < 8192 && bytes + 173 > 8192                  ? 8192
                                                                 : bytes + 173;
}

static void run_sweep(void *argument)
{
    struct sweep *sweep = argument;

    for (sweep->bytes = 1; sweep->bytes <= MAX_BYTES; sweep->bytes = next_length(sweep->bytes)) {
        for (sweep->side = AT_END; sweep->side < SIDES; sweep->side++) {
            sweep->key_bytes = 16 + 8 * (sweep->bytes % 3);
            try_ctr(sweep);
            try_gcm(sweep, 12);
            if (sweep->bytes < 1100) {
                try_gcm(sweep, 1 + sweep->bytes % MAX_IV_BYTES);
                try_tls_record(sweep);
            }
            if (!sweep->is_sound)
                return;
        }
    }
}

static bool stays_in_bounds(struct host *host)
{
    struct sweep sweep = {.host = host, .is_sound = true};
    const void *fault = address_of_fault(run_sweep, &sweep);

    if (fault != NULL || !sweep.is_sound)
        tap_note("%s with %zu bytes at the %s of a mapping", fault ? "a fault" : "a wrong result",
                 sweep.bytes, sweep.side == AT_START ? "start" : "end");
    if (sweep.context != NULL)
        close_context(&sweep);
    host_stop(host);
    return fault == NULL && sweep.is_sound;
}

static void check_kernel(const struct kernel_case *each)
{
    struct host host;

    host_start_case(&host, each);
    tap_ok(stays_in_bounds(&host), "%s keeps within its buffers", each->label);
}

/* Only the sweep's own buffers: the module also encrypts blocks on its stack. */
static bool is_planted_on(const struct ctr_call *call)
{
    return call->in >= inputs.start && call->in < inputs.end;
}

static void read_past_input(const struct ctr_call *call)
{
    if (is_planted_on(call))
        (void)((const volatile uint8_t *)call->in)[call->bytes];
}

static void read_before_input(const struct ctr_call *call)
{
    if (is_planted_on(call))
        (void)((const volatile uint8_t *)call->in)[-1];
}

static void rewrite_input(const struct ctr_call *call)
{
    if (is_planted_on(call))
        *(volatile uint8_t *)call->in = *call->in;
}

static void write_past_output(const struct ctr_call *call)
{
    if (is_planted_on(call))
        call->out[call->bytes] = UNTOUCHED;
}

int main(void)
{
    static const struct fault faults[] = {
        {"a read past the input", read_past_input},
        {"a read before the input", read_before_input},
        {"a write to the input", rewrite_input},
        {"a write past the output", write_past_output},
    };
    uint64_t seed = 1;

    inputs = fence_new(MAX_BYTES);
    sealed = fence_new(MAX_BYTES + MARGIN_BYTES);
    opened = fence_new(MAX_BYTES + MARGIN_BYTES);
    tags = fence_new(MAX_IV_BYTES);
    seeded_fill(&seed, inputs.start, (size_t)(inputs.end - inputs.start));
    fence_make_read_only(&inputs);

    for_each_kernel(check_kernel);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        struct host host;

        host_start_faulty(&host, faults[i].commit);
        tap_ok(!stays_in_bounds(&host), "planted: %s is found", faults[i].name);
    }
    return tap_done();
}
