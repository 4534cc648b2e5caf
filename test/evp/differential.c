#include "differential.h"

#include "library.h"
#include "model.h"
#include "quirks.h"
#include "script.h"
#include "seeded.h"
#include "tap.h"

#include <stdlib.h>
#include <string.h>

enum { OURS, THEIRS, SIDES };
enum { KEY_SIZES = 3, TAG_BYTES = 16, NONCE_BYTES = 8, HEADER_BYTES = EVP_AEAD_TLS1_AAD_LEN };

static struct library libraries[SIDES];
static EVP_CIPHER *ciphers[SIDES][MODES][KEY_SIZES];
static struct outcome outcomes[SIDES];
static struct differential_tally tally;

struct session {
    struct script script;
    EVP_CIPHER_CTX *contexts[SIDES];
    struct history history;
    size_t aes_key_bytes;
    bool is_printing;
    bool has_disagreed;
};

void differential_open(void)
{
    setenv("FASTAES_MODES", "all", 1);
    libraries[OURS] = library_open("fastaes");
    libraries[THEIRS] = library_open("default");
    for (size_t side = 0; side < SIDES; side++)
        for (enum mode_id mode = 0; mode < MODES; mode++)
            for (size_t size = 0; size < KEY_SIZES && default_has_mode(mode); size++)
                ciphers[side][mode][size] = library_fetch(&libraries[side], modes[mode].name,
                                                          mode_aes_key_bytes(&modes[mode], size));
    tally = (struct differential_tally){0};
}

void differential_close(void)
{
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < MODES * KEY_SIZES; i++)
            EVP_CIPHER_free(ciphers[side][i / KEY_SIZES][i % KEY_SIZES]);
        library_close(&libraries[side]);
    }
}

struct differential_tally differential_tally(void)
{
    return tally;
}

static void new_contexts(struct session *session)
{
    /* GCM has the most states, so it gets five more turns, and those of a missing mode. */
    enum mode_id turn = (enum mode_id)script_choose(&session->script, MODES + 5);
    enum mode_id mode = turn < MODES && default_has_mode(turn) ? turn : MODE_GCM;
    size_t size = script_choose(&session->script, KEY_SIZES);
    int direction = (int)script_choose(&session->script, 2);

    for (size_t side = 0; side < SIDES; side++) {
        EVP_CIPHER_CTX_free(session->contexts[side]);
        session->contexts[side] = EVP_CIPHER_CTX_new();
        if (!EVP_CipherInit_ex2(session->contexts[side], ciphers[side][mode][size], NULL, NULL,
                                direction, NULL))
            tap_bail_out("%s cannot make a context", libraries[side].label);
    }
    session->history = (struct history){.mode = mode, .encrypts = direction == 1};
    session->aes_key_bytes = mode_aes_key_bytes(&modes[mode], size);
    if (session->is_printing)
        tap_note("new %s: direction %d", EVP_CIPHER_get0_name(ciphers[OURS][mode][size]),
                 direction);
}

static bool outcomes_agree(const struct outcome *ours, const struct outcome *theirs)
{
    return (theirs->wrote_context || !ours->wrote_context) &&
           ours->succeeded == theirs->succeeded && ours->length == theirs->length &&
           memcmp(ours->errors, theirs->errors, sizeof ours->errors) == 0 &&
           ours->seen_bytes == theirs->seen_bytes &&
           memcmp(ours->seen, theirs->seen, ours->seen_bytes) == 0;
}

static bool is_encrypting(const struct session *session)
{
    return EVP_CIPHER_CTX_is_encrypting(session->contexts[OURS]);
}

static enum repair compare(struct session *session, const struct call *call)
{
    if (session->is_printing)
        call_print(call);
    for (size_t side = 0; side < SIDES; side++)
        call_make(call, &session->contexts[side], &outcomes[side]);
    quirks_excuse(&session->history, call, &outcomes[OURS], &outcomes[THEIRS]);
    session->has_disagreed |= !outcomes_agree(&outcomes[OURS], &outcomes[THEIRS]);
    if (session->is_printing && (session->has_disagreed || !outcomes[OURS].succeeded))
        for (size_t side = 0; side < SIDES; side++)
            outcome_print(libraries[side].label, &outcomes[side]);
    tally.calls++;
    tally.only_read += !outcomes[THEIRS].wrote_context;
    tally.failures += !outcomes[OURS].succeeded;
    return quirks_record(&session->history, call, &outcomes[OURS], is_encrypting(session));
}

static struct call setting(const char *key, const uint8_t *octets, size_t size)
{
    return (struct call){.kind = CALL_SET,
                         .parameter_count = 1,
                         .parameters = {{key, OSSL_PARAM_OCTET_STRING, size, octets, 0}}};
}

/* Each side drew its own random part. Both get the one that fastaes drew. */
static void share_iv(struct session *session)
{
    uint8_t iv[PARAMETER_MAX_BYTES] = {0};
    struct call call = setting("tlsivfixed", iv, WHOLE_IV);

    session->has_disagreed |=
        !EVP_CIPHER_CTX_get_updated_iv(session->contexts[OURS], iv, sizeof iv);
    compare(session, &call);
}

/* Returns whether the call was made, and succeeded. */
static bool play(struct session *session, struct call call)
{
    if (session->has_disagreed || quirks_forbid(&session->history, &call, session->contexts[OURS]))
        return false;

    enum repair repair = compare(session, &call);
    bool succeeded = outcomes[OURS].succeeded;

    if (session->has_disagreed)
        return false;
    if (repair == REPAIR_SHARE_IV)
        share_iv(session);
    else if (repair == REPAIR_NEW_IV)
        compare(session, &(struct call){CALL_INIT, -1, .iv = script_noise(&session->script)});
    else if (repair == REPAIR_NEW_CONTEXTS)
        new_contexts(session);
    return succeeded;
}

/* The other end of the connection: the default provider's context, copied and turned round. */
static EVP_CIPHER_CTX *new_sender(const struct session *session)
{
    EVP_CIPHER_CTX *sender = EVP_CIPHER_CTX_new();

    if (sender == NULL || !EVP_CIPHER_CTX_copy(sender, session->contexts[THEIRS]) ||
        !EVP_EncryptInit_ex2(sender, NULL, NULL, NULL, NULL))
        tap_bail_out("the default provider cannot copy a context");
    return sender;
}

static void damage_sometimes(struct script *script, uint8_t *bytes, size_t count)
{
    if (script_choose(script, 4) == 3)
        bytes[script_choose(script, count)] ^= (uint8_t)(1 << script_choose(script, 8));
}

/* Chance alone would never find the right tag. */
static void finish_message(struct session *session)
{
    uint8_t tag[TAG_BYTES] = {0};
    struct call tag_call = setting("tag", tag, TAG_BYTES - script_choose(&session->script, 16));

    if (is_encrypting(session)) {
        tag_call.kind = CALL_GET;
        play(session, (struct call){.kind = CALL_FINAL});
        play(session, tag_call);
        return;
    }

    EVP_CIPHER_CTX *sender = new_sender(session);
    int length;

    if (session->history.has_iv && EVP_EncryptFinal_ex(sender, NULL, &length))
        EVP_CIPHER_CTX_ctrl(sender, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, tag);
    EVP_CIPHER_CTX_free(sender);
    damage_sometimes(&session->script, tag, TAG_BYTES);
    play(session, tag_call);
    tally.tags_accepted += play(session, (struct call){.kind = CALL_FINAL});
}

/* Nor would it find a whole message, with its padding or its tag, in the other modes. */
static void open_message(struct session *session)
{
    enum { LONGEST = 96 };
    struct script *script = &session->script;
    const struct mode *mode = &modes[session->history.mode];
    const uint8_t *key = script_noise(script), *iv = script_noise(script);
    size_t bytes = BLOCK_BYTES + script_choose(script, LONGEST - 2 * BLOCK_BYTES);

    if (mode->wraps)
        bytes = mode_text_bytes(mode, bytes - BLOCK_BYTES + mode->min_bytes);

    size_t padding = mode->pads ? BLOCK_BYTES - bytes % BLOCK_BYTES : 0;
    size_t aad_bytes = mode->tag_bytes != 0 ? script_choose(script, 40) : 0;
    uint8_t text[LONGEST], sealed[LONGEST];
    struct model_message message = {key,
                                    session->aes_key_bytes,
                                    mode->tag_bytes,
                                    {iv, key, text, mode->iv_bytes, aad_bytes, bytes + padding}};

    memcpy(text, script_noise(script), bytes);
    memset(text + bytes, (int)padding, padding);

    block tag = model_seal(mode, &message, sealed);
    size_t sealed_bytes = mode_sealed_bytes(mode, bytes + padding);

    damage_sometimes(script, sealed, sealed_bytes);
    tally.messages_opened[session->history.mode] +=
        play(session, (struct call){CALL_INIT, 0, key, .iv = iv}) &&
        (mode->tag_bytes == 0 || play(session, setting("tag", tag.bytes, TAG_BYTES))) &&
        (aad_bytes == 0 || play(session, (struct call){CALL_UPDATE, .in = key, aad_bytes})) &&
        play(session, (struct call){CALL_UPDATE, .in = sealed, sealed_bytes, OUTPUT_APART}) &&
        play(session, (struct call){CALL_FINAL, .placement = OUTPUT_APART});
}

static void set_record_length(uint8_t header[HEADER_BYTES], size_t bytes)
{
    header[HEADER_BYTES - 2] = (uint8_t)(bytes >> 8);
    header[HEADER_BYTES - 1] = (uint8_t)bytes;
}

static void pass_record(struct session *session)
{
    static uint8_t record[CALL_MAX_BYTES];
    struct script *script = &session->script;
    size_t bytes = NONCE_BYTES + script_length(script) + TAG_BYTES;
    enum call_kind kind = script_choose(script, 2) == 0 ? CALL_UPDATE : CALL_CIPHER;
    uint8_t header[HEADER_BYTES];

    if (script_choose(script, 4) != 3 &&
        !play(session, setting("tlsivfixed", script_noise(script), 4)))
        return;
    memcpy(header, script_noise(script), HEADER_BYTES);
    memcpy(record, script_noise(script), bytes);
    set_record_length(header, bytes - TAG_BYTES);
    if (!is_encrypting(session)) {
        EVP_CIPHER_CTX *sender = new_sender(session);

        if (EVP_CIPHER_CTX_get_iv_length(sender) >= NONCE_BYTES &&
            EVP_CIPHER_CTX_ctrl(sender, EVP_CTRL_AEAD_TLS1_AAD, HEADER_BYTES, header) > 0)
            EVP_Cipher(sender, record, record, (unsigned int)bytes);
        EVP_CIPHER_CTX_free(sender);
        set_record_length(header, bytes);
        damage_sometimes(script, record, bytes);
    }
    if (play(session, setting("tlsaad", header, HEADER_BYTES)) &&
        play(session, (struct call){kind, .in = record, bytes, OUTPUT_IN_PLACE}))
        tally.records_opened += !is_encrypting(session);
}

static bool run(const uint8_t *script, size_t bytes, bool is_printing)
{
    struct session session = {.script = {script, script + bytes}, .is_printing = is_printing};

    new_contexts(&session);
    while (session.script.next < session.script.end && !session.has_disagreed) {
        size_t step = script_choose(&session.script, 64);
        /* The other end is a copy of the default provider's context. */
        bool has_gcm_peer =
            session.history.mode == MODE_GCM && (!is_early_3_0() || is_encrypting(&session));

        if (step == 63)
            new_contexts(&session);
        else if (step >= 60 && has_gcm_peer)
            pass_record(&session);
        else if (step >= 54 && has_gcm_peer)
            finish_message(&session);
        else if (step == 53)
            open_message(&session);
        else
            play(&session, script_call(&session.script, session.history.mode));
    }
    for (size_t side = 0; side < SIDES; side++)
        EVP_CIPHER_CTX_free(session.contexts[side]);
    return !session.has_disagreed;
}

bool differential_run(const uint8_t *script, size_t bytes)
{
    if (bytes == 0 || run(script, bytes, false))
        return true;
    run(script, bytes, true);
    return false;
}

bool differential_run_seed(uint64_t seed)
{
    enum { LONGEST_SCRIPT = 400 };
    uint8_t script[LONGEST_SCRIPT];
    uint64_t state = seed;
    size_t bytes = 1 + seeded_below(&state, sizeof script);

    seeded_fill(&state, script, bytes);
    if (differential_run(script, bytes))
        return true;
    tap_note("the seed was %llu", (unsigned long long)seed);
    return false;
}
