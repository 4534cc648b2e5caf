/*
 * Under tracer.c: traces some operations of every kernel on 16 KiB with AES-128, and prints a line
 * for each trace. It needs no OpenSSL.
 */
#include "each_kernel.h"
#include "marker.h"

#include <stdio.h>
#include <string.h>

enum { BYTES = 16384, KEY_ROOM = 16384 };

static const struct {
    const char *name;
    enum aes_operation operation;
} operations[] = {
    {"CTR", AES_CTR32_PUBLIC},        {"ECB", AES_ECB_ENCRYPT},         {"XTS", AES_XTS_ENCRYPT},
    {"CBC encrypt", AES_CBC_ENCRYPT}, {"CBC decrypt", AES_CBC_DECRYPT},
};

static _Alignas(KEY_ALIGNMENT) uint8_t key_room[KEY_ROOM];
static uint8_t data[BYTES];
static block state;

static void trace_aes(const struct kernel *kernel, size_t index)
{
    struct aes_key *key = (struct aes_key *)key_room;
    aes_operation_fn *routine = kernel->aes->operations[operations[index].operation];

    if (routine == NULL)
        return;
    kernel->aes->expand_key(key, data, BLOCK_BYTES);
    if (operations[index].operation == AES_CBC_DECRYPT && kernel->aes->invert_key != NULL)
        kernel->aes->invert_key(key);
    start_tracing();
    routine(key, &state, data, data, BYTES);
    stop_tracing();
    printf("%s\t%s\n", kernel->name, operations[index].name);
}

static void trace_ghash(const struct kernel *kernel)
{
    struct hash_key *key = (struct hash_key *)key_room;

    kernel->ghash->set_key(key, &state);
    if (kernel->ghash->extend != NULL)
        kernel->ghash->extend(key, BYTES);
    start_tracing();
    kernel->ghash->absorb(key, &state, data, BYTES);
    stop_tracing();
    printf("%s\tGHASH\n", kernel->name);
}

static void trace_kernel(const struct kernel_case *each)
{
    const struct kernel *kernel = &each->kernel;

    if (strcmp(each->ghash_setting, "auto") != 0 || kernel->aes->key_size > KEY_ROOM ||
        kernel->ghash->key_size > KEY_ROOM)
        return;
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        trace_aes(kernel, i);
    trace_ghash(kernel);
}

int main(void)
{
    for_each_kernel(trace_kernel);
    return 0;
}
