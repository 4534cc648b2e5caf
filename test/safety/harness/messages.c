#include "messages.h"

#include <string.h>

static uint8_t tag[BLOCK_BYTES];

/* A NULL `out` makes it AAD. Returns how many bytes came out. */
static size_t feed(const struct job *job, uint8_t *out, const uint8_t *in, size_t bytes)
{
    bool is_split =
        job->is_split && bytes > 1 && (out == NULL || job->mode->feeding != ALL_AT_ONCE);
    size_t first = is_split ? bytes / 8 | 1 : 0;

    workload.written = 0;
    if (is_split)
        CALL(update, out, &workload.written, first + BLOCK_BYTES, in, first);

    size_t done = workload.written;

    CALL(update, out != NULL ? out + done : NULL, &workload.written, bytes - first + BLOCK_BYTES,
         in + first, bytes - first);
    return done + workload.written;
}

static void feed_aad(const struct job *job)
{
    if (job->mode->tag_bytes != 0)
        (void)feed(job, NULL, workload.public_bytes, job->aad_bytes);
}

/* The raw call adds no padding, so the text can bring its own. Returns the sealed length. */
static size_t seal_with_bad_padding(const struct job *job)
{
    size_t bytes = round_up(job->text_bytes, BLOCK_BYTES);
    uint8_t *padding = memset(workload.sealed + bytes, BLOCK_BYTES, BLOCK_BYTES);

    job_forge(job, padding);
    CALL(raw, workload.sealed, &workload.written, bytes, workload.secrets.plaintext, bytes);
    CALL(raw, padding, &workload.written, BLOCK_BYTES, padding, BLOCK_BYTES);
    return bytes + BLOCK_BYTES;
}

/* Returns the sealed length. */
static size_t seal(const struct job *job)
{
    const struct mode *mode = job->mode;

    CALL(encrypt_init, job->key, job->key_bytes, job->iv, job->iv_bytes, NULL);
    if (mode->pads && job->is_forged)
        return seal_with_bad_padding(job);
    if (mode == &modes[MODE_OCB])
        CALL(set, OCTETS("tag", NULL, job->tag_bytes));
    feed_aad(job);

    size_t done = feed(job, workload.sealed, workload.secrets.plaintext, job->text_bytes);

    /* In CFB this holds unused keystream. */
    if (mode->tag_bytes == 0 && mode->iv_bytes != 0)
        CALL(get, OCTETS("updated-iv", workload.opened, mode->iv_bytes));
    CALL(final, workload.sealed + done, &workload.written, BLOCK_BYTES);
    done += workload.written;
    if (mode->tag_bytes != 0)
        CALL(get, OCTETS("tag", tag, job->tag_bytes));
    return done;
}

/* Half of the jobs change direction on the key that the context has. */
static void open_sealed(const struct job *job, size_t bytes)
{
    const struct mode *mode = job->mode;
    bool keeps_key = job->turn / 2 % 2 == 0 && !mode->keeps_direction;

    CALL(decrypt_init, keeps_key ? NULL : job->key, keeps_key ? 0 : job->key_bytes, job->iv,
         job->iv_bytes, NULL);
    if (mode->tag_bytes != 0) {
        job_forge(job, tag);
        CALL(set, OCTETS("tag", tag, job->tag_bytes));
    }
    feed_aad(job);

    size_t done = feed(job, workload.opened, workload.sealed, bytes);
    bool must_fail = job->is_forged && (mode->tag_bytes != 0 || mode->pads);

    EXPECT(!must_fail, final, workload.opened + done, &workload.written, BLOCK_BYTES);
}

void run_message(struct job *job)
{
    workload.tag = memset(tag, 0, sizeof tag);

    size_t bytes = seal(job);

    job_switch_to_copy(job);
    open_sealed(job, bytes);
    if (job->is_split)
        CALL(encrypt_init, NULL, 0, job->iv, job->iv_bytes, NULL);
}

void run_wrapping(struct job *job)
{
    size_t bytes = mode_text_bytes(job->mode, job->text_bytes);
    size_t sealed_bytes = mode_sealed_bytes(job->mode, bytes);
    const uint8_t *iv = job->turn % 3 != 0 ? job->iv : NULL;

    CALL(encrypt_init, job->key, job->key_bytes, iv, job->iv_bytes, NULL);
    CALL(update, workload.sealed, &workload.written, sealed_bytes, workload.secrets.plaintext,
         bytes);
    job_forge(job, workload.sealed);
    job_switch_to_copy(job);
    CALL(decrypt_init, job->key, job->key_bytes, NULL, 0, NULL);
    EXPECT(!job->is_forged, update, workload.opened, &workload.written, sealed_bytes,
           workload.sealed, sealed_bytes);
}

void run_long_message(struct job *job)
{
    workload.tag = tag;
    CALL(encrypt_init, job->key, job->key_bytes, job->iv, job->iv_bytes, NULL);
    for (int i = 0; i < 10; i++) {
        feed_aad(job);
        (void)feed(job, workload.sealed, workload.secrets.plaintext, job->text_bytes);
    }
    CALL(final, workload.sealed, &workload.written, BLOCK_BYTES);
    CALL(get, OCTETS("tag", tag, sizeof tag));
}
