#include "workload.h"

#include "fatal.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 64, PAGE_BYTES = 4096 };

struct player {
    const EVP_CIPHER *evp;
    EVP_CIPHER_CTX **contexts;
    size_t turn;
};

struct workload {
    const struct trial *trial;
    size_t context_count; /* 0 if each message makes its own */
    struct player players[SIDES];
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

static bool play_afresh(const struct operation *operation, const EVP_CIPHER *evp,
                        struct message *message)
{
    EVP_CIPHER_CTX *context = new_context(operation, evp, message->cipher);
    bool succeeded = operation->play(context, message);

    libcrypto.EVP_CIPHER_CTX_free(context);
    return succeeded;
}

/*
 * Decrypting in place spoils the next message's tag, and so does OpenSSH's moving IV. Rejecting a
 * tag takes as long as accepting it, so the results are ignored.
 */
void workload_run(struct workload *workload, enum side side, size_t repeats)
{
    const struct operation *operation = workload->trial->operation;
    struct player *player = &workload->players[side];

    for (size_t repeat = 0; repeat < repeats; repeat++) {
        for (size_t i = 0; i < workload->message_count; i++) {
            if (operation->new_context) {
                (void)play_afresh(operation, player->evp, &workload->messages[i]);
                continue;
            }
            (void)operation->play(player->contexts[player->turn], &workload->messages[i]);
            if (++player->turn == workload->context_count)
                player->turn = 0;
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
    return work->players[trial_sides(work->trial) - 1].evp;
}

/* For decryption, the input is the reference's ciphertext. */
static void prepare_input(const struct workload *work, struct message *message)
{
    const struct operation *sealer = work->trial->operation->sealer;
    struct message in_place = *message;

    in_place.out = in_place.in;
    memset(in_place.tag, 0, TAG_BYTES);
    fill(in_place.in, room_for(message));
    if (sealer != NULL && !play_afresh(sealer, reference(work), &in_place))
        fatal("cannot encrypt with %s: %s", message->cipher->name, libcrypto_take_error());
    memcpy(message->tag, in_place.tag, TAG_BYTES);
}

/* The output starts as a copy of the input, which is what an operation on whole records reads. */
static bool play_from_the_start(const struct workload *work, const EVP_CIPHER *evp,
                                struct message *message, bool input_is_ready)
{
    if (!input_is_ready)
        prepare_input(work, message);
    memmove(message->out, message->in, room_for(message));
    return play_afresh(work->trial->operation, evp, message);
}

static void check_agreement(const struct workload *work, struct message *message)
{
    const struct trial *trial = work->trial;
    size_t bytes = room_for(message);
    bool agree = play_from_the_start(work, reference(work), message, false);
    uint8_t expected_tag[TAG_BYTES];

    memcpy(work->expected, message->out, bytes);
    memcpy(expected_tag, message->tag, TAG_BYTES);
    if (trial->operation->sealer == NULL)
        memset(message->tag, 0, TAG_BYTES);
    if (!agree ||
        !play_from_the_start(work, trial->cipher->evp, message, message->in != message->out) ||
        memcmp(work->expected, message->out, bytes) != 0 ||
        memcmp(expected_tag, message->tag, TAG_BYTES) != 0)
        fatal("kernel %s and %s disagree on %s, %s, %d bytes", trial->contender->kernel,
              trial->peer != NULL ? "the default provider" : "its own second run",
              trial->cipher->name, trial->operation->name, message->bytes);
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

/* The output lies half a page out of step, so that no load seems to alias a recent store. */
static void lay_out_and_check_messages(struct workload *work, const struct conditions *conditions)
{
    const struct trial *trial = work->trial;
    size_t total = 0;

    work->message_count = trial_messages(trial);
    for (size_t i = 0; i < work->message_count; i++) {
        work->messages[i] =
            (struct message){.cipher = trial->cipher, .bytes = (int)trial_message_bytes(trial, i)};
        total += room_for(&work->messages[i]);
    }

    size_t span = round_up(total, PAGE_BYTES) + PAGE_BYTES / 2;
    size_t distance = conditions->in_place && !trial->operation->whole_record ? 0 : span;
    uint8_t *in = shared_memory(3 * span + conditions->offset) + conditions->offset;

    work->expected = in + 2 * span;
    for (size_t i = 0; i < work->message_count; i++) {
        work->messages[i].in = in;
        work->messages[i].out = in + distance;
        check_agreement(work, &work->messages[i]);
        in += room_for(&work->messages[i]);
    }
}

static void seat_player(struct workload *work, enum side side)
{
    struct player *player = &work->players[side];
    const struct trial *trial = work->trial;

    player->evp = side == FASTAES ? trial->cipher->evp : trial->peer;
    player->contexts = allocate(work->context_count, sizeof(EVP_CIPHER_CTX *));
    for (size_t i = 0; i < work->context_count; i++)
        player->contexts[i] = new_context(trial->operation, player->evp, trial->cipher);
}

struct workload *workload_new(const struct trial *trial, const struct conditions *conditions)
{
    struct workload *work = allocate(1, sizeof *work);

    work->trial = trial;
    work->context_count = trial->operation->new_context ? 0 : conditions->contexts;
    for (enum side side = FASTAES; side < trial_sides(trial); side++)
        seat_player(work, side);
    lay_out_and_check_messages(work, conditions);
    return work;
}

void workload_free(struct workload *workload)
{
    for (enum side side = FASTAES; side < trial_sides(workload->trial); side++) {
        struct player *player = &workload->players[side];

        for (size_t i = 0; i < workload->context_count; i++)
            libcrypto.EVP_CIPHER_CTX_free(player->contexts[i]);
        free(player->contexts);
    }
    free(workload);
}
