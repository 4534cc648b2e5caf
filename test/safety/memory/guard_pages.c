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
enum { MAX_MAC_BYTES = 64, MARGIN_BYTES = 64, UNTOUCHED = 0xa5 };

enum side { AT_END, AT_START, SIDES };

struct sweep {
    const struct host *host;
    const struct mode *mode;
    struct host_cipher cipher;
    void *context;
    enum side side;
    size_t bytes;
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

/* The output buffer has just the room for `due` bytes. No input means final. */
static void produce(struct sweep *sweep, uint8_t *out, size_t due, const uint8_t *in, size_t bytes)
{
    uint8_t untouched[MARGIN_BYTES];
    size_t written = 0;

    memset(untouched, UNTOUCHED, MARGIN_BYTES);
    memcpy(margin(sweep, out, due), untouched, MARGIN_BYTES);
    if (in != NULL)
        CALL(update, out, &written, bytes + BLOCK_BYTES, in, bytes);
    else
        CALL(final, out, &written, BLOCK_BYTES);
    sweep->is_sound &=
        written <= due && memcmp(margin(sweep, out, due), untouched, MARGIN_BYTES) == 0;
}

static void expect_input(struct sweep *sweep, const uint8_t *text)
{
    sweep->is_sound &= memcmp(text, input(sweep, sweep->bytes), sweep->bytes) == 0;
}

static void give_key(struct sweep *sweep, enum direction direction)
{
    size_t bytes = mode_key_bytes(sweep->mode, mode_aes_key_bytes(sweep->mode, sweep->bytes));

    if (direction == ENCRYPT)
        CALL(encrypt_init, input(sweep, bytes), bytes, NULL, 0, NULL);
    else
        CALL(decrypt_init, input(sweep, bytes), bytes, NULL, 0, NULL);
}

static void open_context(struct sweep *sweep, const struct mode *mode)
{
    sweep->mode = mode;
    sweep->cipher = host_cipher(sweep->host, mode, mode_aes_key_bytes(mode, sweep->bytes));
    sweep->context = sweep->cipher.new_context(sweep->host->provider);
    give_key(sweep, ENCRYPT);
}

static void close_context(struct sweep *sweep)
{
    sweep->cipher.free_context(sweep->context);
    sweep->context = NULL;
}

/* How much has come out once this much has gone in. */
static size_t output_due(const struct mode *mode, enum direction direction, size_t fed)
{
    if (mode->feeding != BY_BLOCKS)
        return fed;
    return (fed - (mode->pads && direction == DECRYPT)) / BLOCK_BYTES * BLOCK_BYTES;
}

/*
 * Turns `from` into `to`. AAD and text each come in two pieces, so the second starts mid-block as a
 * rule. Plaintext is the read-only input twice over, and the first ciphertext is opened in place.
 */
static void pass_through(struct sweep *sweep, enum direction direction, const uint8_t *from,
                         size_t from_bytes, uint8_t *to, size_t to_bytes)
{
    size_t fed = 0, done = 0;

    for (int i = 0; i < 2 && sweep->mode->tag_bytes != 0; i++)
        CALL(update, NULL, &(size_t){0}, sweep->bytes + BLOCK_BYTES, input(sweep, sweep->bytes),
             sweep->bytes);
    while (fed < from_bytes) {
        size_t bytes = fed == 0 ? sweep->bytes : from_bytes - fed;
        size_t due = output_due(sweep->mode, direction, fed + bytes) - done;
        uint8_t *in = direction == ENCRYPT
                          ? input(sweep, bytes)
                          : memcpy(place(sweep, &sealed, bytes), from + fed, bytes);
        bool is_in_place = direction == DECRYPT && fed == 0 && due == bytes;
        uint8_t *out = is_in_place ? in : place(sweep, &opened, due);

        produce(sweep, out, due, in, bytes);
        memcpy(to + done, out, due);
        fed += bytes;
        done += due;
    }
    produce(sweep, place(sweep, &opened, to_bytes - done), to_bytes - done, NULL, 0);
    memcpy(to + done, place(sweep, &opened, to_bytes - done), to_bytes - done);
}

static void try_message(struct sweep *sweep, const struct mode *mode, size_t iv_bytes)
{
    static uint8_t ciphertext[2 * MAX_BYTES + BLOCK_BYTES], plaintext[2 * MAX_BYTES];
    size_t bytes = mode->feeding == ALL_AT_ONCE ? sweep->bytes : 2 * sweep->bytes;
    size_t sealed_bytes = mode->pads ? round_up(bytes + 1, BLOCK_BYTES) : bytes;
    size_t tag_bytes = mode->has_short_tags ? 1 + sweep->bytes % BLOCK_BYTES : mode->tag_bytes;
    uint8_t *tag = place(sweep, &tags, tag_bytes);
    const uint8_t *iv = iv_bytes != 0 ? input(sweep, iv_bytes) : NULL;

    open_context(sweep, mode);
    CALL(encrypt_init, NULL, 0, iv, iv_bytes, NULL);
    if (mode == &modes[MODE_OCB])
        CALL(set, OCTETS("tag", NULL, tag_bytes));
    pass_through(sweep, ENCRYPT, NULL, bytes, ciphertext, sealed_bytes);
    if (tag_bytes != 0)
        CALL(get, OCTETS("tag", tag, tag_bytes));

    if (mode->keeps_direction)
        give_key(sweep, DECRYPT);
    CALL(decrypt_init, NULL, 0, iv, iv_bytes,
         tag_bytes != 0 ? OCTETS("tag", tag, tag_bytes) : NULL);
    pass_through(sweep, DECRYPT, ciphertext, sealed_bytes, plaintext, bytes);
    expect_input(sweep, plaintext);
    expect_input(sweep, plaintext + bytes - sweep->bytes);
    CALL(get, OCTETS("iv", place(sweep, &tags, iv_bytes), iv_bytes));
    CALL(get, OCTETS("updated-iv", place(sweep, &tags, iv_bytes), iv_bytes));
    close_context(sweep);
}

/* Unwrapping writes the padding too. */
static void try_wrapping(struct sweep *sweep, const struct mode *mode)
{
    size_t bytes = sweep->bytes, sealed_bytes = mode_sealed_bytes(mode, bytes);
    size_t key_bytes = mode_aes_key_bytes(mode, bytes);
    uint8_t *wrapped = place(sweep, &sealed, sealed_bytes);
    uint8_t *text = place(sweep, &opened, sealed_bytes - 8);

    open_context(sweep, mode);
    CALL(encrypt_init, NULL, 0, input(sweep, mode->iv_bytes), mode->iv_bytes, NULL);
    produce(sweep, wrapped, sealed_bytes, input(sweep, bytes), bytes);
    CALL(decrypt_init, input(sweep, key_bytes), key_bytes, NULL, 0, NULL);
    produce(sweep, text, sealed_bytes - 8, wrapped, sealed_bytes);
    expect_input(sweep, text);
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

static void try_gcm_record(struct sweep *sweep)
{
    size_t bytes = NONCE_BYTES + sweep->bytes + BLOCK_BYTES;
    uint8_t *record = place(sweep, &sealed, bytes);

    memcpy(record + NONCE_BYTES, input(sweep, sweep->bytes), sweep->bytes);
    open_context(sweep, &modes[MODE_GCM]);
    announce_record(sweep, bytes - BLOCK_BYTES);
    produce(sweep, record, bytes, record, bytes);
    CALL(decrypt_init, NULL, 0, NULL, 0, NULL);
    announce_record(sweep, bytes);
    produce(sweep, record, bytes, record, bytes);
    expect_input(sweep, record + NONCE_BYTES);
    close_context(sweep);
}

/* In TLS 1.0 the text starts the record. Opening looks far back for the padding and the MAC. */
static void try_cbc_record(struct sweep *sweep)
{
    size_t bytes = round_up(sweep->bytes + 1, BLOCK_BYTES);
    uint8_t *record = place(sweep, &sealed, bytes);

    memcpy(record, input(sweep, sweep->bytes), sweep->bytes);
    open_context(sweep, &modes[MODE_CBC]);
    CALL(encrypt_init, NULL, 0, input(sweep, BLOCK_BYTES), BLOCK_BYTES, NULL);
    CALL(set, NUMBER("tls-version", unsigned int, 0x301));
    CALL(set, NUMBER("tls-mac-size", size_t, sweep->bytes % (MAX_MAC_BYTES + 1)));
    produce(sweep, record, bytes, record, sweep->bytes);
    CALL(decrypt_init, NULL, 0, NULL, 0, NULL);
    produce(sweep, record, bytes, record, bytes);
    expect_input(sweep, record);
    close_context(sweep);
}

static void try_mode(struct sweep *sweep, const struct mode *mode)
{
    size_t bytes = sweep->bytes;

    /* Where the kernels see only whole blocks, one length in 7 still meets every count and tail. */
    if (!is_tested_mode(mode) || bytes < mode->min_bytes ||
        (!mode->is_ctr && !is_light_run() && bytes > 80 && bytes % 7 != 0))
        return;
    if (mode->wraps) {
        if (bytes < 600 && mode_text_bytes(mode, bytes) == bytes)
            try_wrapping(sweep, mode);
        return;
    }
    try_message(sweep, mode, mode->iv_bytes);
    if (bytes >= 1100)
        return;
    if (mode == &modes[MODE_GCM]) {
        try_message(sweep, mode, 1 + bytes % MAX_IV_BYTES);
        try_gcm_record(sweep);
    }
    if (mode == &modes[MODE_OCB])
        try_message(sweep, mode, 1 + bytes % (BLOCK_BYTES - 1));
    if (mode == &modes[MODE_CBC])
        try_cbc_record(sweep);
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
            for (const struct mode *mode = modes; mode < modes + MODES; mode++) {
                try_mode(sweep, mode);
                if (!sweep->is_sound)
                    return;
            }
        }
    }
}

static bool stays_in_bounds(struct host *host)
{
    struct sweep sweep = {.host = host, .is_sound = true};
    const void *fault = address_of_fault(run_sweep, &sweep);

    if (fault != NULL || !sweep.is_sound)
        tap_note("%s in %s with %zu bytes at the %s of a mapping",
                 fault ? "a fault" : "a wrong result", sweep.mode->name, sweep.bytes,
                 sweep.side == AT_START ? "start" : "end");
    if (sweep.context != NULL)
        close_context(&sweep);
    host_stop(host);
    return fault == NULL && sweep.is_sound;
}

static void check_kernel(const struct kernel_case *each)
{
    struct host host;

    if (!brings_new_part(each))
        return;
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
    sealed = fence_new(MAX_BYTES + BLOCK_BYTES + MARGIN_BYTES);
    opened = fence_new(MAX_BYTES + BLOCK_BYTES + MARGIN_BYTES);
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
