/* Messages of every mode through EVP, in random pieces and with overlaps, against the model. */
#include "library.h"
#include "model.h"
#include "seeded.h"
#include "tap.h"

#include <string.h>

/* The longest passes block 8192, where OCB needs an L beyond the kernels' table. */
enum { LONGEST = 132 * 1024, MOST_LEAD = 40, STEADY_BYTES = 100 };

static uint64_t seed;
static uint8_t key[64], iv[BLOCK_BYTES], noise[LONGEST + BLOCK_BYTES];
static uint8_t ciphertext[LONGEST], buffer[2 * (LONGEST + MOST_LEAD)];

/* The model is slow, so every kernel gets the same long message. */
static uint8_t long_ciphertexts[MODES][LONGEST];
static block long_tags[MODES];
static bool knows_long_message[MODES];

struct trial {
    EVP_CIPHER_CTX *context;
    const struct mode *mode;
    struct model_message message;
    const uint8_t *ciphertext;
    block tag;
    bool is_steady; /* every piece has STEADY_BYTES, so that few start at a multiple of anything */
};

static size_t any_length(size_t longest)
{
    static const size_t scales[] = {4, 20, 40, 70, 300, 700, 1500};

    return seeded_below(&seed, 1 + smaller(longest, scales[seeded_below(&seed, 7)]));
}

/* Returns how many bytes came out, or SIZE_MAX. */
static size_t feed(const struct trial *trial, uint8_t *out, const uint8_t *in, size_t bytes)
{
    bool is_whole = out != NULL && trial->mode->feeding == ALL_AT_ONCE;
    size_t written = 0;

    for (size_t done = 0, piece; done < bytes; done += piece) {
        int length;

        piece = is_whole || seeded_below(&seed, 6) == 0 ? bytes - done : any_length(bytes - done);
        if (trial->is_steady && !is_whole)
            piece = smaller(bytes - done, STEADY_BYTES);
        if (!EVP_CipherUpdate(trial->context, out != NULL ? out + written : NULL, &length,
                              in + done, (int)piece))
            return SIZE_MAX;
        written += (size_t)length;
    }
    return written;
}

static bool passes(struct trial *trial, int encrypts)
{
    const struct reference_message *parts = &trial->message.parts;
    size_t bytes = parts->text_bytes, leads[] = {0, 1 + any_length(MOST_LEAD - 1), bytes};
    const uint8_t *in = memcpy(buffer + leads[seeded_below(&seed, 3)],
                               encrypts ? parts->plaintext : trial->ciphertext, bytes);
    int tag_bytes = (int)trial->mode->tag_bytes, last;
    block tag = {0};

    if (!EVP_CipherInit_ex2(trial->context, NULL, trial->mode->keeps_direction ? key : NULL,
                            parts->iv, encrypts, NULL) ||
        !EVP_CIPHER_CTX_set_padding(trial->context, 0) ||
        (tag_bytes != 0 && !encrypts &&
         EVP_CIPHER_CTX_ctrl(trial->context, EVP_CTRL_AEAD_SET_TAG, tag_bytes, &trial->tag) <= 0) ||
        feed(trial, NULL, parts->aad, parts->aad_bytes) == SIZE_MAX)
        return false;

    size_t written = feed(trial, buffer, in, bytes);

    return written <= bytes && EVP_CipherFinal_ex(trial->context, buffer + written, &last) &&
           written + (size_t)last == bytes &&
           memcmp(buffer, encrypts ? trial->ciphertext : parts->plaintext, bytes) == 0 &&
           (tag_bytes == 0 || !encrypts ||
            (EVP_CIPHER_CTX_ctrl(trial->context, EVP_CTRL_AEAD_GET_TAG, tag_bytes, &tag) > 0 &&
             memcmp(tag.bytes, trial->tag.bytes, BLOCK_BYTES) == 0));
}

static void choose_message(struct trial *trial, enum mode_id id, size_t number)
{
    const struct mode *mode = &modes[id];
    bool is_long = number == 0 && !is_light_run();

    seed = number;
    seeded_fill(&seed, key, sizeof key);
    seeded_fill(&seed, iv, sizeof iv);

    size_t least_bytes = number == 1 ? 20 * STEADY_BYTES : mode->min_bytes;
    size_t bytes = is_long ? LONGEST - 5 : least_bytes + any_length(LONGEST);
    size_t aad_bytes = mode->tag_bytes == 0 ? 0 : is_long ? LONGEST - 9 : any_length(LONGEST);

    trial->message = (struct model_message){key,
                                            mode_aes_key_bytes(mode, number),
                                            mode->tag_bytes,
                                            {iv, noise + 7, noise, mode->iv_bytes, aad_bytes,
                                             mode->pads ? bytes & ~(size_t)15 : bytes}};
    if (is_long && !knows_long_message[id])
        long_tags[id] = model_seal(mode, &trial->message, long_ciphertexts[id]);
    knows_long_message[id] |= is_long;
    trial->ciphertext = is_long ? long_ciphertexts[id] : ciphertext;
    trial->tag = is_long ? long_tags[id] : model_seal(mode, &trial->message, ciphertext);
}

static bool message_is_right(const struct library *library, enum mode_id id, size_t number)
{
    struct trial trial = {.context = EVP_CIPHER_CTX_new(), .mode = &modes[id]};

    choose_message(&trial, id, number);

    EVP_CIPHER *cipher = library_fetch(library, trial.mode->name, trial.message.aes_key_bytes);
    int first = number / 3 % 2 == 0;
    bool is_right = EVP_CipherInit_ex2(trial.context, cipher, key, NULL, first, NULL) &&
                    passes(&trial, first) && passes(&trial, !first);

    trial.is_steady = number <= 1;
    is_right = is_right && passes(&trial, first);

    EVP_CIPHER_CTX_free(trial.context);
    EVP_CIPHER_free(cipher);
    return is_right;
}

static void test_library(const struct library *library)
{
    size_t messages = is_light_run() ? 12 : 200;

    for (enum mode_id id = 0; id < MODES; id++) {
        size_t number = 0;

        if (!is_wanted_mode(&modes[id]) || modes[id].wraps) /* which has no pieces */
            continue;
        while (number < messages && message_is_right(library, id, number))
            number++;
        if (!tap_ok(number == messages, "%s: %s in pieces", library->label, modes[id].name))
            tap_note("message %zu is wrong", number);
    }
}

int main(void)
{
    seeded_fill(&seed, noise, sizeof noise);
    for_each_library(test_library);
    return tap_done();
}
