#include "workload.h"

#include "messages.h"
#include "records.h"
#include "reference.h"
#include "seeded.h"

#include <string.h>

/* One kind of job for each mode's plain messages, and then these. */
enum { GCM_SECRET_COUNTER = MODES, GCM_RECORD, CBC_RECORD, OCB_LONG_MESSAGE, KINDS };

static const struct kind {
    enum mode_id mode;
    void (*run)(struct job *job);
} special_kinds[KINDS - MODES] = {
    [GCM_SECRET_COUNTER - MODES] = {MODE_GCM, run_message},
    [GCM_RECORD - MODES] = {MODE_GCM, run_gcm_record},
    [CBC_RECORD - MODES] = {MODE_CBC, run_cbc_record},
    [OCB_LONG_MESSAGE - MODES] = {MODE_OCB, run_long_message},
};

enum { KEY_SIZES = 3, MAX_AES_KEY_BYTES = 32 };

static block wrapping_ivs[KEY_SIZES];

static void choose_public_inputs(void)
{
    static const uint8_t zero_key[MAX_AES_KEY_BYTES];
    uint64_t seed = 1;
    struct reference_key key;
    block counter = {{0}};

    seeded_fill(&seed, workload.public_bytes, sizeof workload.public_bytes);
    store_be32(counter.bytes + 12, UINT32_MAX - 2);
    for (size_t i = 0; i < KEY_SIZES; i++) {
        reference_expand_key(&key, zero_key, mode_aes_key_bytes(&modes[MODE_GCM], i));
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
    /* XTS's two keys lie on either side of the middle, and must differ. */
    workload.secrets.key[MAX_AES_KEY_BYTES + 7 * variant] ^= 1;
    memset(workload.secrets.forgery, 0, BLOCK_BYTES);
    workload.secrets.forgery[5 * variant % SHORT_TAG_BYTES] = (uint8_t)(1 << variant);
}

enum { BRIEF_LENGTHS = 2, SAMPLED_LENGTHS = 36, SHORT_LENGTHS = 1100, LONG_LENGTHS = 96 };
enum { LONGEST = WORKLOAD_MAX_TEXT_BYTES - 5, LONGEST_WRAPPED = 600 };

/* Kernels change their method at a few KiB, and again with each 4 KiB of counters. */
static size_t length_of(size_t index)
{
    static const size_t first[] = {21, 135, 2731, 6700, LONGEST};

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

/* Where the kernels see only whole blocks, one length in 13 still meets every count and tail. */
static bool is_worth_running(const struct mode *mode, size_t kind, size_t index)
{
    size_t bytes = length_of(index);

    if (kind == OCB_LONG_MESSAGE)
        return bytes == LONGEST;
    /* Key wrap has no other path beyond a few batches, and takes twelve times the AES. */
    if (mode->wraps && bytes > LONGEST_WRAPPED)
        return false;
    return bytes >= mode->min_bytes &&
           (index < SAMPLED_LENGTHS || bytes <= 80 || mode->is_ctr || index % 13 == 0);
}

static struct job plan_job(const struct host *host, const struct mode *mode, size_t kind,
                           size_t index)
{
    size_t turn = index + kind;
    size_t aes_key_bytes = mode_aes_key_bytes(mode, turn);
    struct job job = {
        .mode = mode,
        .cipher = host_cipher(host, mode, aes_key_bytes),
        .key = workload.secrets.key + (mode->has_two_keys ? MAX_AES_KEY_BYTES - aes_key_bytes : 0),
        .key_bytes = mode_key_bytes(mode, aes_key_bytes),
        .iv = mode->iv_bytes != 0 ? workload.public_bytes + turn : NULL,
        .iv_bytes = mode->iv_bytes,
        .aad_bytes = turn % 11 < 3 && kind != MODE_GCM ? length_of(index) : TLS_HEADER_BYTES,
        .text_bytes = length_of(index),
        .tag_bytes = mode->has_short_tags && turn % 7 == 2 ? SHORT_TAG_BYTES : mode->tag_bytes,
        .turn = turn,
        .is_split = turn % 5 == 1,
        .is_forged = turn % 2 == 0,
    };

    if (kind == GCM_SECRET_COUNTER) {
        job.iv = wrapping_ivs[turn % KEY_SIZES].bytes;
        job.iv_bytes = BLOCK_BYTES;
        job.aad_bytes = job.text_bytes;
    }
    return job;
}

static void do_nothing(void)
{
}

bool workload_run_job(const struct host *host, size_t number, const struct watcher *watcher)
{
    size_t kind = number % KINDS, index = number / KINDS;
    struct kind how = kind < MODES ? (struct kind){(enum mode_id)kind,
                                                   modes[kind].wraps ? run_wrapping : run_message}
                                   : special_kinds[kind - MODES];
    const struct mode *mode = &modes[how.mode];

    if (!is_tested_mode(mode) || !is_worth_running(mode, kind, index))
        return false;

    struct job job = plan_job(host, mode, kind, index);

    workload.watcher = watcher != NULL ? *watcher : (struct watcher){do_nothing, do_nothing};
    workload.mode = mode;
    workload.text_bytes = job.text_bytes;
    workload.tag = workload.public_bytes;
    WATCH("new_context", job.context = job.cipher.new_context(host->provider));
    how.run(&job);
    WATCH("free_context", job.cipher.free_context(job.context));
    return true;
}

void workload_run(const struct host *host, enum workload_size size, const struct watcher *watcher)
{
    for (size_t number = 0; number < workload_jobs(size); number++)
        (void)workload_run_job(host, number, watcher);
}
