/* Storage for a part's key that shows every write beyond bytes_used. */
#ifndef FASTAES_TEST_KEY_BOX_H
#define FASTAES_TEST_KEY_BOX_H

#include "kernel.h"

#include <stdbool.h>

struct key_box {
    void *key;
    size_t key_size;
    uint8_t filler;
};

struct key_box key_box_new(size_t key_size);
void key_box_free(struct key_box *box);

/* Carries bytes_used bytes to another address, amid other filler, as a context copy does. */
void key_box_move(struct key_box *box);

bool key_box_is_intact(const struct key_box *box);

#endif
