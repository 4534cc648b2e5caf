#include "operations.h"

#include <stdlib.h>
#include <string.h>

#define AES_ROW(constant, name, undoes, unit)                                                      \
    {name,                                                                                         \
     (enum formula)(undoes),                                                                       \
     (undoes) == (constant) ? ENCRYPT : DECRYPT,                                                   \
     OF_AES_PART,                                                                                  \
     constant,                                                                                     \
     unit},

const struct operation operations[OPERATION_ROWS] = {
    [AES_OPERATIONS] = {"gcm-encrypt-secret", FORMULA_GCM, ENCRYPT, OF_STITCH, AES_CTR32, 1},
    {"gcm-encrypt-public", FORMULA_GCM, ENCRYPT, OF_STITCH, AES_CTR32_PUBLIC, 1},
    {"gcm-decrypt-secret", FORMULA_GCM, DECRYPT, OF_STITCH, AES_CTR32, 1},
    {"gcm-decrypt-public", FORMULA_GCM, DECRYPT, OF_STITCH, AES_CTR32_PUBLIC, 1},
    {"absorb-plain", FORMULA_GHASH, DECRYPT, OF_GHASH_PART, .length_unit = 1},
    {"absorb-reversed", FORMULA_GHASH_REVERSED, DECRYPT, OF_GHASH_PART, .length_unit = BLOCK_BYTES},
    [0] = EACH_AES_OPERATION(AES_ROW)};

any_routine *own_routine(const struct kernel *kernel, const struct operation *operation)
{
    if (operation->owner == OF_AES_PART)
        return (any_routine *)kernel->aes->operations[operation->aes];
    if (operation->formula == FORMULA_GHASH)
        return (any_routine *)kernel->ghash->absorb;
    if (operation->formula == FORMULA_GHASH_REVERSED)
        return (any_routine *)kernel->ghash->absorb_reversed;
    if (kernel->stitch == NULL)
        return NULL;
    return (any_routine *)
        kernel->stitch->crypt[operation->direction][operation->aes == AES_CTR32_PUBLIC];
}

bool has_fall_back(const struct operation *operation)
{
    return operation->owner == OF_AES_PART ? (int)operation->aes >= AES_REQUIRED_OPERATIONS
                                           : operation->formula == FORMULA_GHASH_REVERSED;
}

bool needs_inverted_key(const struct operation *operation)
{
    return operation->owner == OF_AES_PART && aes_needs_inverted_key(operation->aes);
}

bool is_wanted_operation(const char *name)
{
    const char *wanted = getenv("FASTAES_TEST_OPERATION");

    return wanted == NULL || strncmp(name, wanted, strlen(wanted)) == 0;
}

void route_call(const struct route *route, struct aes_key *key, union any_state *state,
                const uint8_t *in, uint8_t *out, size_t bytes)
{
    const struct kernel *kernel = route->kernel;
    const struct operation *operation = route->operation;
    any_routine *routine = own_routine(kernel, operation);

    if (operation->owner == OF_GHASH_PART) {
        struct hash_key *hash_key = hash_key_behind(kernel, key);

        if (route->is_fall_back)
            ghash_fall_back_reversed(kernel->ghash, hash_key, &state->chain, in, bytes);
        else
            ((ghash_absorb_fn *)routine)(hash_key, &state->chain, in, bytes);
    } else if (route->is_fall_back) {
        aes_fall_back(kernel->aes, operation->aes, key, state, in, out, bytes);
    } else {
        ((aes_operation_fn *)routine)(key, operation->formula == FORMULA_ECB ? NULL : state, in,
                                      out, bytes);
    }
}
