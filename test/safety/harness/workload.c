#include "workload.h"

#include "reference.h"
#include "seeded.h"
#include "tap.h"

#include <string.h>

enum { NONCE_BYTES = 8, HEADER_BYTES = 13, SHORT_TAG_BYTES = 12, KEY_SIZES = 3 };

enum kind { CTR, GCM, GCM_SECRET_COUNTER, TLS_RECORD, KINDS };

/* One context, and the message that it is given. */
struct job {
    struct host_cipher cipher;
    void *context;
    const uint8_t *iv;
    size_t key_bytes, iv_bytes, aad_bytes, text_bytes, tag_bytes;
    bool is_split;  /* in two updates, the first of which ends mid-block */
    bool is_forged; /* so that opening must fail */
};

struct workload workload;

static struct watcher active;
static uint8_t public_bytes[WORKLOAD_MAX_TEXT_BYTES];
static block wrapping_ivs[KEY_SIZES];
static uint8_t sealed[NONCE_BYTES + WORKLOAD_MAX_TEXT_BYTES + BLOCK_BYTES];
static uint8_t opened[WORKLOAD_MAX_TEXT_BYTES];
static uint8_t detached_tag[BLOCK_BYTES];
static size_t written;

#define WATCH(name, statement)                                                                     \
    do {                                                                                           \
        workload.call = name;                                                                      \
        active.before();                                                                           \
        statement;                                                                                 \
        active.after();                                                                            \
    } while (0)

#define EXPECT(outcome, function, ...)                                                             \
    do {                                                                                           \
        int result;                                                                                \
        WATCH(#function, result = job->cipher.function(job->context, __VA_ARGS__));                \
        if (result != (outcome))                                                                   \
            tap_bail_out(#function " gave %d in a message of %zu bytes", result, job->text_bytes); \
    } while (0)

#define CALL(...) EXPECT(true, __VA_ARGS__)

static size_t key_bytes_of(size_t index)
{
    return 16 + 8 * index;
}

static void choose_public_inputs(void)
{
    static const uint8_t zero_key[sizeof workload.secrets.key];
    uint64_t seed = 1;
    struct reference_key key;
    block counter = {{0}};

    seeded_fill(&seed, public_bytes, sizeof public_bytes);
    store_be32(counter.bytes + 12, UINT32_MAX - 2);
    for (size_t i = 0; i < KEY_SIZES; i++) {
        reference_expand_key(&key, zero_key, key_bytes_of(i));
        wrapping_ivs[i] = reference_iv_for_counter(&key, counter);
    }
}

void workload_choose_secrets(unsigned variant)
{
    uint64_t seed = 2;

    choose_public_inputs();
    if (variant == 0)
        seeded_fill(&seed, (uint8_t *)&workload.secrets, sizeof workload.secrets);
    else
        memset(&workload.secrets, variant == 1 ? 0 : UINT8_MAX, sizeof workload.secrets);
    memset(workload.secrets.forgery, 0, BLOCK_BYTES);
    workload.secrets.forgery[5 * variant % SHORT_TAG_BYTES] = (uint8_t)(1 << variant);
}

/* Out of line, so that no secret stays in a register that the module would save on its stack. */
__attribute__((noinline)) static void present_tag(const struct job *job, uint8_t *tag)
{
    for (size_t i = 0; job->is_forged && i < BLOCK_BYTES; i++)
        tag[i] ^= workload.secrets.forgery[i];
}

/* A NULL `out` makes it AAD. */
static void feed(const struct job *job, uint8_t *out, const uint8_t *in, size_t bytes)
{
    size_t first = job->is_split && bytes > 1 ? bytes / 8 | 1 : 0;

    if (first != 0)
        CALL(update, out, &written, first, in, first);
    CALL(update, out != NULL ? out + first : NULL, &written, bytes - first, in + first,
         bytes - first);
}

static void switch_to_copy(struct job *job)
{
    void *original = job->context;

    WATCH("copy_context", job->context = job->cipher.copy_context(original));
    WATCH("free_context", job->cipher.free_context(original));
}

static void run_ctr(struct job *job)
{
    CALL(encrypt_init, workload.secrets.key, job->key_bytes, job->iv, BLOCK_BYTES, NULL);
    feed(job, sealed, workload.secrets.plaintext, job->text_bytes);
    if (job->is_split)
        switch_to_copy(job);
}

static void run_gcm(struct job *job)
{
    CALL(encrypt_init, workload.secrets.key, job->key_bytes, job->iv, job->iv_bytes, NULL);
    feed(job, NULL, public_bytes, job->aad_bytes);
    feed(job, sealed, workload.secrets.plaintext, job->text_bytes);
    CALL(final, NULL, &written, 0);
    CALL(get, OCTETS("tag", detached_tag, job->tag_bytes));
    if (job->is_split)
        switch_to_copy(job);

    CALL(decrypt_init, NULL, 0, job->iv, job->iv_bytes, NULL);
    feed(job, NULL, public_bytes, job->aad_bytes);
    feed(job, opened, sealed, job->text_bytes);
    present_tag(job, detached_tag);
    CALL(set, OCTETS("tag", detached_tag, job->tag_bytes));
    EXPECT(!job->is_forged, final, NULL, &written, 0);
}

static void announce_record(const struct job *job, size_t bytes)
{
    uint8_t header[HEADER_BYTES] = {[11] = (uint8_t)(bytes >> 8), (uint8_t)bytes};

    CALL(set, OCTETS("tlsivfixed", public_bytes, SIZE_MAX));
    CALL(set, OCTETS("tlsaad", header, sizeof header));
}

static void run_tls_record(struct job *job)
{
    size_t bytes = NONCE_BYTES + job->text_bytes + BLOCK_BYTES;

    workload.tag = memset(sealed + bytes - BLOCK_BYTES, 0, BLOCK_BYTES);
    memcpy(sealed + NONCE_BYTES, workload.secrets.plaintext, job->text_bytes);
    CALL(encrypt_init, workload.secrets.key, job->key_bytes, NULL, 0, NULL);
    announce_record(job, bytes - BLOCK_BYTES);
    CALL(update, sealed, &written, bytes, sealed, bytes);

    present_tag(job, sealed + bytes - BLOCK_BYTES);
    CALL(decrypt_init, NULL, 0, NULL, 0, NULL);
    announce_record(job, bytes);
    EXPECT(!job->is_forged, update, sealed, &written, bytes, sealed, bytes);
}

enum { BRIEF_LENGTHS = 2, SAMPLED_LENGTHS = 36, SHORT_LENGTHS = 1100, LONG_LENGTHS = 96 };

/* Kernels change their method at a few KiB, and again with each 4 KiB of counters. */
static size_t length_of(size_t index)
{
    static const size_t first[] = {21, 135, 2731, 6700, WORKLOAD_MAX_TEXT_BYTES - 5};

    if (index < sizeof first / sizeof *first)
        return first[index];
    if (index < SAMPLED_LENGTHS)
        return (index - 4) * (index - 4);
    index -= SAMPLED_LENGTHS;
    return index < SHORT_LENGTHS ? index + 1 : SHORT_LENGTHS + 149 * (index - SHORT_LENGTHS);
}

size_t workload_jobs(enum workload_size size)
{
    return KINDS * (size == WORKLOAD_BRIEF     ? BRIEF_LENGTHS
                    : size == WORKLOAD_SAMPLED ? SAMPLED_LENGTHS
                                               : SAMPLED_LENGTHS + SHORT_LENGTHS + LONG_LENGTHS);
}

static void do_nothing(void)
{
}

void workload_run_job(const struct host *host, size_t number, const struct watcher *watcher)
{
    enum kind kind = number % KINDS;
    size_t text_bytes = length_of(number / KINDS);
    size_t turn = number / KINDS + kind; /* its remainders pick the other details */
    size_t key_index = turn % KEY_SIZES;
    struct job job = {
        .cipher = host_cipher(host, kind == CTR ? "CTR" : "GCM", key_bytes_of(key_index)),
        .key_bytes = key_bytes_of(key_index),
        .iv = kind == GCM_SECRET_COUNTER ? wrapping_ivs[key_index].bytes : public_bytes + turn,
        .iv_bytes = kind == GCM_SECRET_COUNTER ? BLOCK_BYTES : 12,
        .aad_bytes = kind == GCM_SECRET_COUNTER ? text_bytes : HEADER_BYTES,
        .text_bytes = text_bytes,
        .tag_bytes = turn % 7 == 2 ? SHORT_TAG_BYTES : BLOCK_BYTES,
        .is_split = turn % 5 == 1,
        .is_forged = turn % 2 == 0,
    };

    active = watcher != NULL ? *watcher : (struct watcher){do_nothing, do_nothing};
    workload.text_bytes = text_bytes;
    workload.tag = detached_tag;
    WATCH("new_context", job.context = job.cipher.new_context(host->provider));
    (kind == CTR ? run_ctr : kind == TLS_RECORD ? run_tls_record : run_gcm)(&job);
    WATCH("free_context", job.cipher.free_context(job.context));
}

void workload_run(const struct host *host, enum workload_size size, const struct watcher *watcher)
{
    for (size_t number = 0; number < workload_jobs(size); number++)
        workload_run_job(host, number, watcher);
}
