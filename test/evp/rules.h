/* The rules of a drop-in cipher. Each runs with every key size, from a new context. */
#ifndef FASTAES_TEST_RULES_H
#define FASTAES_TEST_RULES_H

#include "direct.h"
#include "model.h"

#include <openssl/proverr.h>
#include <string.h>

/* A rule's scope: its modes, and those in which the default provider does otherwise. */
enum {
    IN_ANY_LENGTH = IN_ALL & ~IN_BARE_WRAP, /* those that take the fixture's whole text */
    OURS_ONLY = IN_ALL << MODES,            /* even if only in some release */
};

#define OURS_ONLY_IN(scope) ((scope) << MODES)

struct rule {
    void (*check)(void);
    const char *name;
    unsigned int scope;
};

#define RULE(check, scope)                                                                         \
    {                                                                                              \
        check, #check, scope                                                                       \
    }

/* WORKS and FAILS also require the error queue to hold nothing else, and empty it. */
#define HOLDS(condition) judge(condition, #condition, __FILE__, __LINE__)
#define WORKS(call) judge_call(call, true, SILENTLY, #call, __FILE__, __LINE__)
#define FAILS(call, reason) judge_call(call, false, reason, #call, __FILE__, __LINE__)

enum { SILENTLY = 0 };

/* Until a judgement fails. */
extern bool rule_holds;

void judge(bool holds, const char *text, const char *file, int line);
void judge_call(bool succeeded, bool should_succeed, int reason, const char *text, const char *file,
                int line);

enum { TEXT_BYTES = 100, AAD_BYTES = 21, TAG_BYTES = 16, LONGEST_IV = 128, FILLER = 0xc5 };

/* What a rule works with. It may change any of it. */
extern struct fixture {
    const struct library *library;
    const OSSL_ALGORITHM *algorithm;
    const struct mode *mode;
    size_t aes_key_bytes, key_bytes, iv_bytes, tag_bytes;
    uint8_t key[64], iv[LONGEST_IV + 1], aad[AAD_BYTES], plaintext[TEXT_BYTES];
    /* Of the above, by the model. ECB and CBC are padded. */
    uint8_t ciphertext[TEXT_BYTES + BLOCK_BYTES], tag[TAG_BYTES + 1];
    size_t ciphertext_bytes;
    uint8_t out[2 * LONGEST_IV]; /* FILLER at first */
} the;

/* After a change of key or IV. */
void work_out_message(size_t aad_bytes, size_t text_bytes);

/* With the fixture's lengths. */
bool init(enum way way, const uint8_t *key, const uint8_t *iv);

/* Passes the whole of the fixture's message, and checks the output and the tag. */
bool message_comes_out_right(enum way way);

bool has_tag(const uint8_t *tag);
bool is_all(uint8_t value, const uint8_t *bytes, size_t count);

/* Whether the parameter gives these bytes, both as a string and as a pointer. */
bool reads_as(const char *key, const uint8_t *bytes, size_t count);

static inline bool same(const uint8_t *a, const uint8_t *b, size_t bytes)
{
    return memcmp(a, b, bytes) == 0;
}

static inline bool output_is_untouched(void)
{
    return is_all(FILLER, the.out, sizeof the.out);
}

static inline bool mode_is(enum mode_id mode)
{
    return the.mode == &modes[mode];
}

static inline bool is_fastaes(void)
{
    return the.library->kernel != NULL;
}

#endif
