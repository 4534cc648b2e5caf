#include "key_box.h"

#include "tap.h"

#include <stdlib.h>
#include <string.h>

struct key_box key_box_new(const struct kernel *kernel, bool has_hash_key)
{
    static size_t boxes;
    size_t alignment = kernel->aes->key_alignment;
    size_t key_bytes = kernel->aes->key_size;

    if (has_hash_key) {
        key_bytes = hash_key_offset(kernel) + kernel->ghash->key_size;
        if (alignment < kernel->ghash->key_alignment)
            alignment = kernel->ghash->key_alignment;
    }

    size_t size = round_up_to_key_alignment(key_bytes) + (size_t)3 * KEY_ALIGNMENT;
    struct key_box box = {kernel, .memory = aligned_alloc(KEY_ALIGNMENT, size)};

    if (box.memory == NULL)
        tap_bail_out("out of memory");
    box.end = box.memory + size;
    box.filler = (uint8_t)(1 + ++boxes % 255);
    memset(box.memory, box.filler, size);
    box.aes = (void *)(box.memory + KEY_ALIGNMENT + boxes * alignment % KEY_ALIGNMENT);
    box.hash = has_hash_key ? hash_key_behind(kernel, box.aes) : NULL;
    return box;
}

void key_box_free(struct key_box *box)
{
    free(box->memory);
    box->memory = NULL;
}

void key_box_move(struct key_box *box)
{
    struct key_box moved = key_box_new(box->kernel, box->hash != NULL);

    memcpy(moved.aes, box->aes, box->aes->bytes_used);
    if (box->hash != NULL && moved.hash != NULL)
        memcpy(moved.hash, box->hash, box->hash->bytes_used);
    memset(box->memory, box->filler, (size_t)(box->end - box->memory));
    key_box_free(box);
    *box = moved;
}

void key_box_invert(struct key_box *box)
{
    uint8_t *bytes = (uint8_t *)box->aes;
    size_t used_before = box->aes->bytes_used;

    box->kernel->aes->invert_key(box->aes);
    for (size_t i = box->aes->bytes_used; i < used_before; i++)
        if (bytes[i] == 0)
            bytes[i] = box->filler;
}

static bool is_filler(const struct key_box *box, const uint8_t *from, const void *to)
{
    size_t bytes = (size_t)((const uint8_t *)to - from);

    return bytes == 0 || (from[0] == box->filler && memcmp(from, from + 1, bytes - 1) == 0);
}

static bool stays_within(const struct key_box *box, const void *key, size_t bytes_used,
                         size_t key_size, const void *next)
{
    return bytes_used != 0 && bytes_used % BLOCK_BYTES == 0 && bytes_used <= key_size &&
           is_filler(box, (const uint8_t *)key + bytes_used, next);
}

bool key_box_is_intact(const struct key_box *box)
{
    const struct kernel *kernel = box->kernel;
    const void *after_aes = box->hash != NULL ? (const void *)box->hash : box->end;

    return is_filler(box, box->memory, box->aes) &&
           stays_within(box, box->aes, box->aes->bytes_used, kernel->aes->key_size, after_aes) &&
           (box->hash == NULL ||
            stays_within(box, box->hash, box->hash->bytes_used, kernel->ghash->key_size, box->end));
}
