/* A copy of a kernel that reports each call of any of its routines. */
#ifndef FASTAES_TEST_SPIES_H
#define FASTAES_TEST_SPIES_H

#include "operations.h"

/* Fields that a routine has no use for are zero. */
struct spied_call {
    const char *name; /* as in the table of operations; for the other routines, as in kernel.h */
    struct aes_key *aes_key;
    const struct hash_key *hash_key;
    const uint8_t *in;
    uint8_t *out; /* also the hash or the tag */
    size_t bytes; /* of the input */
};

typedef void spy_fn(const struct spied_call *call);

/* The spy runs after each routine. There is one such copy at a time. */
struct kernel spied_kernel(const struct kernel *kernel, spy_fn *its_spy);

#endif
