#include "spies.h"

static struct kernel real;
static spy_fn *spy;

static void run_row(size_t row, struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                    size_t bytes)
{
    ((aes_operation_fn *)own_routine(&real, &operations[row]))(key, state, in, out, bytes);
    spy(&(struct spied_call){operations[row].name, key, NULL, in, out, bytes});
}

/* A routine is not told which it is, so each row of the table needs a function of its own. */
#define DEFINE_SPY(name, row)                                                                      \
    static void name(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,            \
                     size_t bytes)                                                                 \
    {                                                                                              \
        run_row(row, key, state, in, out, bytes);                                                  \
    }
#define DEFINE_AES_SPY(constant, name, undoes, unit) DEFINE_SPY(spy_on_##constant, constant)
#define LIST_AES_SPY(constant, name, undoes, unit) spy_on_##constant,

EACH_AES_OPERATION(DEFINE_AES_SPY)
DEFINE_SPY(stitch_0, AES_OPERATIONS)
DEFINE_SPY(stitch_1, AES_OPERATIONS + 1)
DEFINE_SPY(stitch_2, AES_OPERATIONS + 2)
DEFINE_SPY(stitch_3, AES_OPERATIONS + 3)

static aes_operation_fn *const rows[AES_OPERATIONS + STITCH_ROWS] = {
    EACH_AES_OPERATION(LIST_AES_SPY) stitch_0, stitch_1, stitch_2, stitch_3};

static void expand_key(struct aes_key *key, const uint8_t *material, size_t key_bytes)
{
    real.aes->expand_key(key, material, key_bytes);
    spy(&(struct spied_call){"expand_key", .aes_key = key});
}

static void invert_key(struct aes_key *key)
{
    real.aes->invert_key(key);
    spy(&(struct spied_call){"invert_key", .aes_key = key});
}

static void set_key(struct hash_key *key, const block *h)
{
    real.ghash->set_key(key, h);
    spy(&(struct spied_call){"set_key", .hash_key = key});
}

static void extend(struct hash_key *key, size_t bytes)
{
    real.ghash->extend(key, bytes);
    spy(&(struct spied_call){"extend", .hash_key = key});
}

static void absorb(const struct hash_key *key, block *hash, const uint8_t *data, size_t bytes)
{
    real.ghash->absorb(key, hash, data, bytes);
    spy(&(struct spied_call){"absorb-plain", NULL, key, data, hash->bytes, bytes});
}

static void absorb_reversed(const struct hash_key *key, block *hash, const uint8_t *data,
                            size_t bytes)
{
    real.ghash->absorb_reversed(key, hash, data, bytes);
    spy(&(struct spied_call){"absorb-reversed", NULL, key, data, hash->bytes, bytes});
}

static void set_keys(struct aes_key *key, const uint8_t *material, size_t key_bytes)
{
    real.stitch->set_keys(key, material, key_bytes);
    spy(&(struct spied_call){"set_keys", .aes_key = key});
}

static void tag(const struct aes_key *key, const struct gcm_state *state, block *result)
{
    real.stitch->tag(key, state, result);
    spy(&(struct spied_call){"tag", .out = result->bytes});
}

/* What is NULL stays so, and goes to the fall-back as it would have. */
#define REPLACE(routine, replacement) (routine) = (routine) != NULL ? (replacement) : NULL

struct kernel spied_kernel(const struct kernel *kernel, spy_fn *its_spy)
{
    static struct aes_part aes;
    static struct ghash_part ghash;
    static struct gcm_stitch stitch;

    real = *kernel;
    spy = its_spy;
    aes = *real.aes;
    ghash = *real.ghash;
    stitch = real.stitch != NULL ? *real.stitch : (struct gcm_stitch){0};
    for (size_t row = 0; row < OPERATION_ROWS; row++) {
        const struct operation *operation = &operations[row];

        if (operation->owner == OF_AES_PART)
            REPLACE(aes.operations[operation->aes], rows[row]);
        if (operation->owner == OF_STITCH)
            stitch.crypt[operation->direction][operation->aes == AES_CTR32_PUBLIC] = rows[row];
    }
    aes.expand_key = expand_key;
    aes.invert_key = invert_key;
    ghash.set_key = set_key;
    REPLACE(ghash.extend, extend);
    ghash.absorb = absorb;
    REPLACE(ghash.absorb_reversed, absorb_reversed);
    REPLACE(stitch.set_keys, set_keys);
    stitch.tag = tag;
    return (struct kernel){real.name, &aes, &ghash, real.stitch != NULL ? &stitch : NULL};
}
