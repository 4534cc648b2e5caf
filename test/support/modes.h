/* The modes as callers see them, in one table, so that a new row joins every test. */
#ifndef FASTAES_TEST_MODES_H
#define FASTAES_TEST_MODES_H

#include <stdbool.h>
#include <stddef.h>

enum mode_id {
    MODE_GCM,
    MODE_CTR,
    MODE_ECB,
    MODE_CBC,
    MODE_CFB,
    MODE_XTS,
    MODE_OCB,
    MODE_GCM_SIV,
    MODE_WRAP, /* and its other three forms */
    MODE_WRAP_PAD,
    MODE_WRAP_INV,
    MODE_WRAP_PAD_INV,
    MODES
};

/* Sets of them, for the rules of test/evp that hold in several. */
enum {
    IN_GCM = 1 << MODE_GCM,
    IN_CTR = 1 << MODE_CTR,
    IN_ECB = 1 << MODE_ECB,
    IN_CBC = 1 << MODE_CBC,
    IN_CFB = 1 << MODE_CFB,
    IN_XTS = 1 << MODE_XTS,
    IN_OCB = 1 << MODE_OCB,
    IN_GCM_SIV = 1 << MODE_GCM_SIV,
    IN_BLOCK_MODES = IN_ECB | IN_CBC,
    IN_FEEDBACK = IN_CFB, /* streams whose state is a block that goes back through AES */
    IN_CHAINED = IN_CTR | IN_FEEDBACK | IN_BLOCK_MODES,
    IN_PADDED_WRAP = 1 << MODE_WRAP_PAD | 1 << MODE_WRAP_PAD_INV,
    IN_BARE_WRAP = 1 << MODE_WRAP | 1 << MODE_WRAP_INV,
    IN_WRAP = IN_PADDED_WRAP | IN_BARE_WRAP,
    IN_ALL = (1 << MODES) - 1,
};

/* How update takes a text. */
enum feeding {
    BY_BYTES,    /* in any pieces, each of which comes out at once */
    BY_BLOCKS,   /* in any pieces, but only whole blocks come out before final */
    ALL_AT_ONCE, /* in one piece */
};

struct mode {
    const char *name; /* as in "AES-128-NAME" */
    size_t iv_bytes;  /* the usual number */
    size_t tag_bytes; /* 0 if it has no tag, and so no AAD */
    size_t min_bytes; /* of a text */
    /* A format for all its names, which takes the bits of key and the last number of the OID. */
    const char *names;
    size_t first_oid;    /* that number for the shortest key */
    const char *vectors; /* a pattern for its published files, among pyca's for AES */
    size_t vector_count; /* in those files */
    int evp_mode;
    enum feeding feeding;
    bool is_ctr; /* it is built on CTR, so the kernels see its partial blocks */
    bool has_short_tags;
    bool has_variable_iv; /* its length is the parameter "ivlen" */
    bool has_two_keys;    /* and then no 192-bit size */
    bool keeps_direction; /* until an init brings the key again */
    bool pads;            /* to blocks, unless the caller turns that off */
    bool wraps, wraps_any_length, wraps_backwards;
};

extern const struct mode modes[MODES];

/* Cycles through the mode's sizes of AES key: 16, 24 and 32. */
size_t mode_aes_key_bytes(const struct mode *mode, size_t turn);

/* The length of the key that init takes. */
static inline size_t mode_key_bytes(const struct mode *mode, size_t aes_key_bytes)
{
    return mode->has_two_keys ? 2 * aes_key_bytes : aes_key_bytes;
}

/* The most that the mode takes of these bytes, with no block padding. */
static inline size_t mode_text_bytes(const struct mode *mode, size_t bytes)
{
    return bytes - (mode->pads                               ? bytes % 16
                    : mode->wraps && !mode->wraps_any_length ? bytes % 8
                                                             : 0);
}

/* What such a text becomes. Key wrap rounds it up to half a block, and adds another half. */
static inline size_t mode_sealed_bytes(const struct mode *mode, size_t text_bytes)
{
    return mode->wraps ? (text_bytes + 7) / 8 * 8 + 8 : text_bytes;
}

/* FASTAES_TEST_MODE=NAME, in either case, leaves out the other modes. WRAP names all its forms. */
bool is_wanted_mode(const struct mode *mode);

#endif
