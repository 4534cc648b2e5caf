/* What the parts of the workload share: the secrets, and watched calls on one context. */
#ifndef FASTAES_TEST_JOB_H
#define FASTAES_TEST_JOB_H

#include "host.h"
#include "tap.h"

enum { WORKLOAD_MAX_TEXT_BYTES = 15 * 1024, SHORT_TAG_BYTES = 12, TLS_HEADER_BYTES = 13 };

/* Room for a text, and for all that a mode or a record adds to it. */
enum { MAX_SEALED_BYTES = WORKLOAD_MAX_TEXT_BYTES + 128 };

/* Runs right before and right after each call into the module. */
struct watcher {
    void (*before)(void);
    void (*after)(void);
};

struct workload {
    struct {
        uint8_t key[64];
        uint8_t plaintext[MAX_SEALED_BYTES];
        uint8_t forgery[BLOCK_BYTES]; /* XORed onto a tag or padding: where it is wrong is secret */
        uint8_t record_padding;       /* how long that of a CBC record is */
    } secrets;
    uint8_t public_bytes[WORKLOAD_MAX_TEXT_BYTES];
    uint8_t sealed[MAX_SEALED_BYTES], opened[MAX_SEALED_BYTES];
    struct watcher watcher;
    size_t written;

    /* Where the latest job is. */
    const struct mode *mode;
    const char *call;
    size_t text_bytes;
    const uint8_t *tag; /* where the caller receives or presents it */
};

extern struct workload workload;

/* One context, and the message that it is given. */
struct job {
    const struct mode *mode;
    struct host_cipher cipher;
    void *context;
    const uint8_t *key, *iv;
    size_t key_bytes, iv_bytes, aad_bytes, text_bytes, tag_bytes;
    size_t turn;    /* its remainders pick the lesser details */
    bool is_split;  /* in two updates, the first of which ends mid-block */
    bool is_forged; /* so that opening must fail */
};

#define WATCH(name, statement)                                                                     \
    do {                                                                                           \
        workload.call = name;                                                                      \
        workload.watcher.before();                                                                 \
        statement;                                                                                 \
        workload.watcher.after();                                                                  \
    } while (0)

#define EXPECT(outcome, function, ...)                                                             \
    do {                                                                                           \
        int result;                                                                                \
        WATCH(#function, result = job->cipher.function(job->context, __VA_ARGS__));                \
        if (result != (outcome))                                                                   \
            tap_bail_out(#function " gave %d in %s with %zu bytes", result, job->mode->name,       \
                         job->text_bytes);                                                         \
    } while (0)

#define CALL(...) EXPECT(true, __VA_ARGS__)

/* Spoils a tag or a block of padding, if the job is a forged one. */
void job_forge(const struct job *job, uint8_t *tag);

/* Goes on with a copy of the context, if the job is a split one. */
void job_switch_to_copy(struct job *job);

#endif
