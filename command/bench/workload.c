#include "workload.h"

#include "fatal.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 64, PAGE_BYTES = 4096 };

struct side_state {
    const EVP_CIPHER *evp;
    EVP_CIPHER_CTX **contexts;
    size_t turn;
};

struct workload {
    const struct row *row;
    size_t context_count; /* 0 if each message makes its own */
    struct side_state sides[SIDES];
    struct message messages[MAX_MESSAGES];
    size_t message_count;
    uint8_t *expected; /* with room for any of the messages */
};

static EVP_CIPHER_CTX *new_context(const struct operation *operation, const EVP_CIPHER *evp,
                                   const struct cipher *cipher)
{
    EVP_CIPHER_CTX *context = libcrypto.EVP_CIPHER_CTX_new();

    if (context == NULL || !operation->set_up(context, evp, cipher, operation->sealer == NULL))
        fatal("cannot set up a context for %s: %s", cipher->name, libcrypto_take_error());
    return context;
}

static bool run_afresh(const struct operation *operation, const EVP_CIPHER *evp,
                       struct message *message)
{
    EVP_CIPHER_CTX *context = new_context(operation, evp, message->cipher);
    bool succeeded = operation->run(context, message);

    libcrypto.EVP_CIPHER_CTX_free(context);
    return succeeded;
}

/*
 * Decrypting in place spoils the next message's tag, and so does OpenSSH's moving IV. Rejecting a
 * tag takes as long as accepting it, so the results are ignored.
 */
void workload_run(struct workload *workload, enum side side, size_t repeats)
{
    const struct operation *operation = workload->row->operation;
    struct side_state *state = &workload->sides[side];

    for (size_t repeat = 0; repeat < repeats; repeat++) {
        for (size_t i = 0; i < workload->message_count; i++) {
            if (operation->new_context) {
                (void)run_afresh(operation, state->evp, &workload->messages[i]);
                continue;
            }
            (void)operation->run(state->contexts[state->turn], &workload->messages[i]);
            if (++state->turn == workload->context_count)
                state->turn = 0;
        }
    }
}

/* ---- Both providers must give the same bytes ---- */

static size_t room_for(const struct message *message)
{
    return round_up((size_t)message->bytes + RECORD_OVERHEAD, LINE_BYTES);
}

/* No two blocks are alike, so that a block in the wrong place shows. */
static void fill(uint8_t *buffer, size_t bytes)
{
    for (uint64_t i = 0; i < bytes; i += sizeof i) {
        uint64_t word = (i + 1) * 0x9e3779b97f4a7c15;

        memcpy(buffer + i, &word, sizeof word);
    }
}

/* Without a peer, fastaes is held to itself: it must repeat itself, and open what it sealed. */
static const EVP_CIPHER *reference(const struct workload *work)
{
    return work->sides[row_sides(work->row) - 1].evp;
}

/* For decryption, the input is the reference's ciphertext. */
static void prepare_input(const struct workload *work, struct message *message)
{
    const struct operation *sealer = work->row->operation->sealer;
    struct message in_place = *message;

    in_place.out = in_place.in;
    memset(in_place.tag, 0, TAG_BYTES);
    fill(in_place.in, room_for(message));
    if (sealer != NULL && !run_afresh(sealer, reference(work), &in_place))
        fatal("cannot encrypt with %s: %s", message->cipher->name, libcrypto_take_error());
    memcpy(message->tag, in_place.tag, TAG_BYTES);
    message->sealed_bytes = in_place.sealed_bytes;
}

/* The output starts as a copy of the input, which is what an operation on whole records reads. */
static bool run_from_the_start(const struct workload *work, const EVP_CIPHER *evp,
                               struct message *message, bool input_is_ready)
{
    if (!input_is_ready)
        prepare_input(work, message);
    memmove(message->out, message->in, room_for(message));
    return run_afresh(work->row->operation, evp, message);
}

static void check_agreement(const struct workload *work, struct message *message)
{
    const struct row *row = work->row;
    size_t bytes = room_for(message);
    bool agree = run_from_the_start(work, reference(work), message, false);
    uint8_t expected_tag[TAG_BYTES];

    memcpy(work->expected, message->out, bytes);
    memcpy(expected_tag, message->tag, TAG_BYTES);
    if (row->operation->sealer == NULL)
        memset(message->tag, 0, TAG_BYTES);
    if (!agree ||
        !run_from_the_start(work, row->cipher->evp, message, message->in != message->out) ||
        memcmp(work->expected, message->out, bytes) != 0 ||
        memcmp(expected_tag, message->tag, TAG_BYTES) != 0)
        fatal("kernel %s and %s disagree on %s, %s, %d bytes", row->provider->kernel,
              row->peer != NULL ? "the other provider" : "its own second run", row->cipher->name,
              row->operation->name, message->bytes);
}

/* ---- Setting up ---- */

/* All workloads share one allocation, since touching new pages takes longer than encrypting them.
 */
static uint8_t *shared_memory(size_t bytes)
{
    static uint8_t *memory;
    static size_t size;

    if (bytes > size) {
        free(memory);
        memory = allocate(bytes, 1);
        size = bytes;
    }
    return memory;
}

/* A check of padding or of a wrapped key would fail the second time, and queue an error. */
static bool can_repeat_in_place(const struct row *row)
{
    const struct operation *operation = row->operation;

    return !operation->whole_record && operation != &operations[PADDED_DECRYPT] &&
           (operation->sealer == NULL || row->cipher->evp_mode != EVP_CIPH_WRAP_MODE);
}

/* The output lies half a page out of step, so that no load seems to alias a recent store. */
static void lay_out_and_check_messages(struct workload *work, const struct conditions *conditions)
{
    const struct row *row = work->row;
    size_t total = 0;

    work->message_count = row_messages(row);
    for (size_t i = 0; i < work->message_count; i++) {
        work->messages[i] =
            (struct message){.cipher = row->cipher, .bytes = (int)row_message_bytes(row, i)};
        total += room_for(&work->messages[i]);
    }

    size_t span = round_up(total, PAGE_BYTES) + PAGE_BYTES / 2;
    size_t distance = conditions->in_place && can_repeat_in_place(row) ? 0 : span;
    uint8_t *in = shared_memory(3 * span + conditions->offset) + conditions->offset;

    work->expected = in + 2 * span;
    for (size_t i = 0; i < work->message_count; i++) {
        work->messages[i].in = in;
        work->messages[i].out = in + distance;
        check_agreement(work, &work->messages[i]);
        in += room_for(&work->messages[i]);
    }
}

/* Both sides get the same order, in which the CPU can find no stride to prefetch by. */
static void shuffle(EVP_CIPHER_CTX **contexts, size_t count)
{
    unsigned short seed[3] = {0};

    for (size_t left = count; left > 1; left--) {
        size_t chosen = (size_t)nrand48(seed) % left;
        EVP_CIPHER_CTX *context = contexts[chosen];

        contexts[chosen] = contexts[left - 1];
        contexts[left - 1] = context;
    }
}

static void set_up_side(struct workload *work, enum side side, bool is_shuffled)
{
    struct side_state *state = &work->sides[side];
    const struct row *row = work->row;

    state->evp = side == FASTAES ? row->cipher->evp : row->peer;
    state->contexts = allocate(work->context_count, sizeof(EVP_CIPHER_CTX *));
    for (size_t i = 0; i < work->context_count; i++)
        state->contexts[i] = new_context(row->operation, state->evp, row->cipher);
    if (is_shuffled)
        shuffle(state->contexts, work->context_count);
}

struct workload *workload_new(const struct row *row, const struct conditions *conditions)
{
    struct workload *work = allocate(1, sizeof *work);

    work->row = row;
    work->context_count = row->operation->new_context ? 0 : conditions->contexts;
    for (enum side side = FASTAES; side < row_sides(row); side++)
        set_up_side(work, side, conditions->is_shuffled);
    lay_out_and_check_messages(work, conditions);
    return work;
}

void workload_free(struct workload *workload)
{
    for (enum side side = FASTAES; side < row_sides(workload->row); side++) {
        struct side_state *state = &workload->sides[side];

        for (size_t i = 0; i < workload->context_count; i++)
            libcrypto.EVP_CIPHER_CTX_free(state->contexts[i]);
        free(state->contexts);
    }
    free(workload);
}

/* ---- Memory ---- */

static size_t heap_in_use(void)
{
#ifdef HAS_MALLINFO2
    return mallinfo2().uordblks;
#else
    fatal("--heap needs glibc 2.33 or later");
#endif
}

/* The first contexts are not counted. They take the freed blocks that malloc holds as in use. */
double workload_heap_bytes(struct workload *workload, enum side side)
{
    enum { UNCOUNTED = 64, COUNTED = 1024 };
    static EVP_CIPHER_CTX *contexts[UNCOUNTED + COUNTED];
    const struct row *row = workload->row;
    size_t before = 0;

    for (size_t i = 0; i < UNCOUNTED + COUNTED; i++) {
        if (i == UNCOUNTED)
            before = heap_in_use();
        contexts[i] = new_context(row->operation, workload->sides[side].evp, row->cipher);
        (void)row->operation->run(contexts[i], &workload->messages[i % workload->message_count]);
    }

    size_t growth = heap_in_use() - before;

    for (size_t i = 0; i < UNCOUNTED + COUNTED; i++)
        libcrypto.EVP_CIPHER_CTX_free(contexts[i]);
    return (double)growth / COUNTED;
}
