#include "key_box.h"

#include "tap.h"

#include <stdlib.h>
#include <string.h>

static size_t storage_size(size_t key_size)
{
    return round_up_to_key_alignment(key_size) + KEY_ALIGNMENT;
}

/* Both kinds of key start with this field. */
static size_t bytes_used(const struct key_box *box)
{
    return *(const uint32_t *)box->key;
}

struct key_box key_box_new(size_t key_size)
{
    static uint8_t filler;
    struct key_box box = {aligned_alloc(KEY_ALIGNMENT, storage_size(key_size)), key_size, ++filler};

    if (box.key == NULL)
        tap_bail_out("out of memory");
    memset(box.key, box.filler, storage_size(key_size));
    return box;
}

void key_box_free(struct key_box *box)
{
    free(box->key);
    box->key = NULL;
}

void key_box_move(struct key_box *box)
{
    struct key_box moved = key_box_new(box->key_size);

    memcpy(moved.key, box->key, bytes_used(box));
    memset(box->key, box->filler, box->key_size);
    key_box_free(box);
    *box = moved;
}

bool key_box_is_intact(const struct key_box *box)
{
    size_t extent = bytes_used(box);

    if (extent < sizeof(struct aes_key) || extent % BLOCK_BYTES != 0 ||
        extent > round_up_to_key_alignment(box->key_size))
        return false;

    const uint8_t *rest = (const uint8_t *)box->key + extent;

    return rest[0] == box->filler &&
           memcmp(rest, rest + 1, storage_size(box->key_size) - (size_t)extent - 1) == 0;
}
