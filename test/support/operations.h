/* The operations of include/kernel.h as one table, so that a new row joins every test. */
#ifndef FASTAES_TEST_OPERATIONS_H
#define FASTAES_TEST_OPERATIONS_H

#include "kernels/operations.h"

/*
 * What an operation computes. An AES operation's formula has its own number or, if it undoes
 * another operation, that one's. So only those that a test has to tell apart need a name here.
 */
enum formula {
    FORMULA_ECB = AES_ECB_ENCRYPT,
    FORMULA_CTR_LITTLE_ENDIAN = AES_CTR32_LITTLE_ENDIAN,
    FORMULA_OCB = AES_OCB_ENCRYPT,
    FORMULA_GCM = AES_OPERATIONS,
    FORMULA_GHASH,
    FORMULA_GHASH_REVERSED,
    FORMULAS,
};

enum owner { OF_AES_PART, OF_GHASH_PART, OF_STITCH };

struct operation {
    const char *name;
    enum formula formula;
    enum direction direction; /* a GHASH part takes ciphertext, so it counts as DECRYPT */
    enum owner owner;
    enum aes_operation aes; /* for a stitch, the kind of CTR that is in it */
    size_t length_unit;     /* 1 if it takes any length, and else a block */
};

/* The AES operations come first, each in the row of its own number. */
enum { STITCH_ROWS = 4, OPERATION_ROWS = AES_OPERATIONS + STITCH_ROWS + 2 };

extern const struct operation operations[OPERATION_ROWS];

/* Fits every operation. A GHASH part takes `chain` for its hash. */
union any_state {
    block chain;
    struct gcm_state gcm;
    struct ocb_state ocb;
};

/* Any routine's address. It has to be cast back before a call. */
typedef void any_routine(void);

/* The kernel's own routine, or NULL. */
any_routine *own_routine(const struct kernel *kernel, const struct operation *operation);

bool has_fall_back(const struct operation *operation);

bool needs_inverted_key(const struct operation *operation);

/* FASTAES_TEST_OPERATION=WORD leaves out the operations whose names do not start with it. */
bool is_wanted_operation(const char *name);

/* Gives the operation to a kernel's own routine, or to the fall-back. */
struct route {
    const struct kernel *kernel;
    const struct operation *operation;
    bool is_fall_back;
};

/* Any hash key lies behind the AES key, and has been prepared. */
void route_call(const struct route *route, struct aes_key *key, union any_state *state,
                const uint8_t *in, uint8_t *out, size_t bytes);

#endif
