#include "operations.h"

#include <stdlib.h>
#include <string.h>

const struct operation operations[OPERATION_ROWS] = {
    {"ecb-encrypt", FORMULA_ECB, ENCRYPT, OF_AES_PART, AES_ECB_ENCRYPT},
    {"ecb-decrypt", FORMULA_ECB, DECRYPT, OF_AES_PART, AES_ECB_DECRYPT},
    {"cbc-encrypt", FORMULA_CBC, ENCRYPT, OF_AES_PART, AES_CBC_ENCRYPT},
    {"cbc-decrypt", FORMULA_CBC, DECRYPT, OF_AES_PART, AES_CBC_DECRYPT},
    {"cfb-encrypt", FORMULA_CFB, ENCRYPT, OF_AES_PART, AES_CFB_ENCRYPT},
    {"cfb-decrypt", FORMULA_CFB, DECRYPT, OF_AES_PART, AES_CFB_DECRYPT},
    {"ctr-secret", FORMULA_CTR, ENCRYPT, OF_AES_PART, AES_CTR32},
    {"ctr-public", FORMULA_CTR, ENCRYPT, OF_AES_PART, AES_CTR32_PUBLIC},
    {"ctr-little-endian", FORMULA_CTR_LITTLE_ENDIAN, ENCRYPT, OF_AES_PART, AES_CTR32_LITTLE_ENDIAN},
    {"xts-encrypt", FORMULA_XTS, ENCRYPT, OF_AES_PART, AES_XTS_ENCRYPT},
    {"xts-decrypt", FORMULA_XTS, DECRYPT, OF_AES_PART, AES_XTS_DECRYPT},
    {"ocb-encrypt", FORMULA_OCB, ENCRYPT, OF_AES_PART, AES_OCB_ENCRYPT},
    {"ocb-decrypt", FORMULA_OCB, DECRYPT, OF_AES_PART, AES_OCB_DECRYPT},
    {"wrap-encrypt", FORMULA_WRAP, ENCRYPT, OF_AES_PART, AES_WRAP_ENCRYPT},
    {"wrap-decrypt", FORMULA_WRAP_BACKWARDS, ENCRYPT, OF_AES_PART, AES_WRAP_DECRYPT},
    {"absorb-plain", FORMULA_GHASH, DECRYPT, .owner = OF_GHASH_PART},
    {"absorb-reversed", FORMULA_GHASH_REVERSED, DECRYPT, .owner = OF_GHASH_PART},
    {"gcm-encrypt-secret", FORMULA_GCM, ENCRYPT, OF_STITCH, AES_CTR32},
    {"gcm-encrypt-public", FORMULA_GCM, ENCRYPT, OF_STITCH, AES_CTR32_PUBLIC},
    {"gcm-decrypt-secret", FORMULA_GCM, DECRYPT, OF_STITCH, AES_CTR32},
    {"gcm-decrypt-public", FORMULA_GCM, DECRYPT, OF_STITCH, AES_CTR32_PUBLIC},
};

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
    return operation->owner == OF_AES_PART ? operation->aes > AES_CTR32
                                           : operation->formula == FORMULA_GHASH_REVERSED;
}

size_t length_unit(const struct operation *operation)
{
    enum formula formula = operation->formula;
    bool takes_any = formula == FORMULA_CTR || formula == FORMULA_CTR_LITTLE_ENDIAN ||
                     formula == FORMULA_GCM || formula == FORMULA_GHASH;

    return takes_any ? 1 : BLOCK_BYTES;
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
