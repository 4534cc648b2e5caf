/* Storage for an AES key and the hash key behind it, which shows every write beyond bytes_used. */
#ifndef FASTAES_TEST_KEY_BOX_H
#define FASTAES_TEST_KEY_BOX_H

#include "kernel.h"

#include <stdbool.h>

struct key_box {
    const struct kernel *kernel;
    struct aes_key *aes;   /* successive boxes try each alignment that the parts allow */
    struct hash_key *hash; /* or NULL */
    uint8_t *memory, *end;
    uint8_t filler;
};

struct key_box key_box_new(const struct kernel *kernel, bool has_hash_key);
void key_box_free(struct key_box *box);

/* Carries the bytes in use to another address, amid other filler, as a context copy does. */
void key_box_move(struct key_box *box);

/* Inverts the AES key. A key may shrink then, if it wipes what it gives up. */
void key_box_invert(struct key_box *box);

bool key_box_is_intact(const struct key_box *box);

#endif
