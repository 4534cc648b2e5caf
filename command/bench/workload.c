#include "workload.h"

#include "fatal.h"

#include <stdlib.h>
#include <string.h>

/* The AAD is as long as that of a TLS 1.2 record. */
enum { AAD_BYTES = 13, TAG_BYTES = 16, MAX_MESSAGES = 12, PAGE_BYTES = 4096 };

static const uint8_t key[32] = "a key of up to thirty-two bytes";
static const uint8_t iv[16] = "an IV for both.";
static const uint8_t aad[AAD_BYTES] = "a TLS header";

struct message {
    int bytes;
    uint8_t tag[TAG_BYTES];
};

struct player {
    EVP_CIPHER *cipher;
    EVP_CIPHER_CTX **contexts;
    size_t turn;
};

struct workload {
    const struct trial *trial;
    struct conditions conditions;
    struct player players[SIDES];
    struct message messages[MAX_MESSAGES];
    size_t message_count;
    size_t longest;
    uint8_t *memory, *in, *out;
};

static bool encrypt(const struct workload *work, EVP_CIPHER_CTX *context, struct message *message)
{
    bool only_aad = work->trial->operation == HASH;
    int written;

    if (!work->trial->cipher->is_gcm)
        return libcrypto.EVP_EncryptUpdate(context, work->out, &written, work->in, message->bytes);
    return (only_aad || message->bytes == 0 ||
            libcrypto.EVP_EncryptUpdate(context, NULL, &written, aad, AAD_BYTES)) &&
           (message->bytes == 0 ||
            libcrypto.EVP_EncryptUpdate(context, only_aad ? NULL : work->out, &written, work->in,
                                        message->bytes)) &&
           libcrypto.EVP_EncryptFinal_ex(context, work->out, &written) &&
           libcrypto.EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, message->tag);
}

static bool decrypt(const struct workload *work, EVP_CIPHER_CTX *context, struct message *message)
{
    int written;

    if (!work->trial->cipher->is_gcm)
        return libcrypto.EVP_DecryptUpdate(context, work->out, &written, work->in, message->bytes);
    return libcrypto.EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, message->tag) &&
           libcrypto.EVP_DecryptUpdate(context, NULL, &written, aad, AAD_BYTES) &&
           libcrypto.EVP_DecryptUpdate(context, work->out, &written, work->in, message->bytes) &&
           libcrypto.EVP_DecryptFinal_ex(context, work->out, &written);
}

static EVP_CIPHER_CTX *new_context(const struct player *player, const uint8_t *first_iv,
                                   bool encrypting)
{
    EVP_CIPHER_CTX *context = libcrypto.EVP_CIPHER_CTX_new();

    if (context == NULL ||
        !libcrypto.EVP_CipherInit_ex(context, player->cipher, NULL, key, first_iv, encrypting))
        fatal("cannot set up a context: %s", libcrypto_take_error());
    return context;
}

static bool encrypt_afresh(const struct workload *work, const struct player *player,
                           struct message *message)
{
    EVP_CIPHER_CTX *context = new_context(player, iv, true);
    bool succeeded = encrypt(work, context, message);

    libcrypto.EVP_CIPHER_CTX_free(context);
    return succeeded;
}

static bool play(const struct workload *work, struct player *player, struct message *message)
{
    enum operation operation = work->trial->operation;
    EVP_CIPHER_CTX *context = player->contexts[player->turn];

    if (++player->turn == work->conditions.contexts)
        player->turn = 0;
    if (operation == FRESH)
        return encrypt_afresh(work, player, message);
    if (operation == SET_KEY)
        return libcrypto.EVP_CipherInit_ex(context, NULL, NULL, key, NULL, true);
    return libcrypto.EVP_CipherInit_ex(context, NULL, NULL, NULL, iv, operation != DECRYPT) &&
           (operation == DECRYPT ? decrypt : encrypt)(work, context, message);
}

/* Decrypting in place spoils the next message's tag. Rejecting it takes just as long. */
void workload_run(struct workload *workload, enum side side, size_t repeats)
{
    for (size_t repeat = 0; repeat < repeats; repeat++)
        for (size_t i = 0; i < workload->message_count; i++)
            (void)play(workload, &workload->players[side], &workload->messages[i]);
}

/* For decryption, the input is the default provider's ciphertext. */
static void prepare_input(struct workload *work, struct message *message)
{
    for (size_t i = 0; i < work->longest; i++) {
        work->out[i] = 0;
        work->in[i] = (uint8_t)(i + i / 251);
    }
    memset(message->tag, 0, TAG_BYTES);
    if (work->trial->operation == DECRYPT) {
        if (!encrypt_afresh(work, &work->players[DEFAULT], message))
            fatal("the default provider cannot encrypt: %s", libcrypto_take_error());
        memmove(work->in, work->out, (size_t)message->bytes);
    }
}

static void check_agreement(struct workload *work, struct message *message)
{
    uint8_t *expected = allocate(work->longest, 1);
    uint8_t expected_tag[TAG_BYTES];

    prepare_input(work, message);

    bool agree = play(work, &work->players[DEFAULT], message);

    memcpy(expected, work->out, work->longest);
    memcpy(expected_tag, message->tag, TAG_BYTES);
    prepare_input(work, message);
    if (!agree || !play(work, &work->players[FASTAES], message) ||
        memcmp(expected, work->out, work->longest) != 0 ||
        memcmp(expected_tag, message->tag, TAG_BYTES) != 0)
        fatal("kernel %s and the default provider disagree on %s, %s, %d bytes",
              work->trial->contenders[FASTAES]->kernel, work->trial->cipher->name,
              operation_names[work->trial->operation], message->bytes);
    free(expected);
}

/* The output lies half a page out of step, so that no load seems to alias a recent store. */
static void lay_out_buffers(struct workload *work)
{
    for (size_t i = 0; i < work->message_count; i++) {
        size_t bytes = trial_message_bytes(work->trial, i);

        work->messages[i].bytes = (int)bytes;
        work->longest = bytes > work->longest ? bytes : work->longest;
    }

    size_t span = (work->longest / PAGE_BYTES + 1) * PAGE_BYTES + PAGE_BYTES / 2;

    work->memory = allocate(2 * span + work->conditions.offset, 1);
    work->in = work->memory + work->conditions.offset;
    work->out = work->conditions.in_place ? work->in : work->in + span;
}

static void seat_player(struct workload *work, enum side side)
{
    struct player *player = &work->players[side];
    const struct trial *trial = work->trial;

    player->cipher =
        libcrypto.EVP_CIPHER_fetch(trial->contenders[side]->library, trial->cipher->name, NULL);
    if (player->cipher == NULL)
        fatal("cannot fetch %s: %s", trial->cipher->name, libcrypto_take_error());
    player->contexts = allocate(work->conditions.contexts, sizeof(EVP_CIPHER_CTX *));
    for (size_t i = 0; i < work->conditions.contexts; i++)
        player->contexts[i] = new_context(player, NULL, trial->operation != DECRYPT);
}

struct workload *workload_new(const struct trial *trial, const struct conditions *conditions)
{
    struct workload *work = allocate(1, sizeof *work);

    work->trial = trial;
    work->conditions = *conditions;
    work->message_count = trial_messages(trial);
    lay_out_buffers(work);
    seat_player(work, FASTAES);
    seat_player(work, DEFAULT);
    for (size_t i = 0; i < work->message_count; i++)
        check_agreement(work, &work->messages[i]);
    return work;
}

void workload_free(struct workload *workload)
{
    for (enum side side = FASTAES; side < SIDES; side++) {
        struct player *player = &workload->players[side];

        for (size_t i = 0; i < workload->conditions.contexts; i++)
            libcrypto.EVP_CIPHER_CTX_free(player->contexts[i]);
        free(player->contexts);
        libcrypto.EVP_CIPHER_free(player->cipher);
    }
    free(workload->memory);
    free(workload);
}
