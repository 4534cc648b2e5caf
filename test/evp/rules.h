/* The rules of a drop-in cipher. Each runs with every key size, from a new context. */
#ifndef FASTAES_TEST_RULES_H
#define FASTAES_TEST_RULES_H

#include "direct.h"
#include "reference.h"

#include <openssl/proverr.h>
#include <string.h>

enum {
    IN_CTR = 1 << 0,
    IN_GCM = 1 << 1,
    IN_BOTH = IN_CTR | IN_GCM,
    OURS_ONLY = 1 << 2, /* the default provider does otherwise, in some release */
};

struct rule {
    void (*check)(void);
    const char *name;
    unsigned int scope;
};

#define RULE(check, scope)                                                                         \
    {                                                                                              \
        check, #check, scope                                                                       \
    }

/* Each ends with a null entry. */
extern const struct rule common_rules[], ctr_rules[], gcm_rules[], tls_rules[];

/* WORKS and FAILS also require the error queue to hold nothing else, and empty it. */
#define HOLDS(condition) judge(condition, #condition, __FILE__, __LINE__)
#define WORKS(call) judge_call(call, true, SILENTLY, #call, __FILE__, __LINE__)
#define FAILS(call, reason) judge_call(call, false, reason, #call, __FILE__, __LINE__)

enum { SILENTLY = 0 };

void judge(bool holds, const char *text, const char *file, int line);
void judge_call(bool succeeded, bool should_succeed, int reason, const char *text, const char *file,
                int line);

enum { TEXT_BYTES = 100, AAD_BYTES = 21, TAG_BYTES = 16, LONGEST_IV = 128, FILLER = 0xc5 };

/* What a rule works with. It may change any of it. */
extern struct fixture {
    const struct library *library;
    const OSSL_ALGORITHM *algorithm;
    bool is_gcm;
    size_t key_bytes, iv_bytes;
    uint8_t key[32], iv[LONGEST_IV + 1], aad[AAD_BYTES], plaintext[TEXT_BYTES];
    uint8_t ciphertext[TEXT_BYTES], tag[TAG_BYTES + 1]; /* of the above, by the reference */
    uint8_t out[2 * LONGEST_IV];                        /* FILLER at first */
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

static inline bool is_fastaes(void)
{
    return the.library->kernel != NULL;
}

#endif
