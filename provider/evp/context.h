/* What every cipher shares: the life of a context, its key and its IV. */
#ifndef FASTAES_EVP_CONTEXT_H
#define FASTAES_EVP_CONTEXT_H

#include "host/params.h"
#include "host/usage.h"
#include "modes/chain.h"
#include "release.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <string.h>

enum { LONGEST_IV_BYTES = 128 };

/* The facts of a mode. Inline code takes it as a constant, so its functions are called directly. */
struct descriptor {
    unsigned int evp_mode;
    bool is_aead, has_custom_iv;
    size_t block_bytes; /* or 0. OpenSSL leaves room for one more block in each output */
    size_t iv_bytes;
    size_t max_iv_bytes; /* if an IV may have any length from 1 to this */
    bool rewinds;        /* an init with no IV goes back to the last one given */
    bool turns_key;      /* it decrypts with the inverse key, so each init turns the key its way */
    bool is_shareable;   /* OpenSSL's update of whole blocks only reads the context, so ours must */
    bool is_serial;      /* each block waits for the one before, so `auto` spares `portable` */
    bool must_be_named;  /* `auto` leaves it out */
    size_t tag_bytes;    /* at first */
    size_t context_size;
    unsigned int extra_keys;
    operation_set operations; /* that it asks of a kernel, for the self-test */
    void (*set_key)(struct keys *keys, const uint8_t *material, size_t key_bytes);
    chain_crypt_fn *crypt; /* in the block and stream families */
};

enum iv_state {
    IV_NONE,
    IV_PENDING, /* stored; an AEAD starts its message at first use, under the key of that moment */
    IV_RUNNING,
    IV_SPENT,
    IV_ORPHANED, /* spent too: a new key came in the middle of its message */
};

/* Opens every context. A server holds thousands, so each field is as narrow as it can be. */
struct cipher {
    struct keys keys; /* they follow the context, in the same allocation */
    const struct provider *provider;
    uint8_t slack; /* between the start of the allocation and this */
    uint8_t direction, iv_state;
    uint8_t key_bytes, iv_bytes, tag_bytes;
    bool has_key;
    bool has_long_iv : 1;
    bool has_meter : 1; /* only with the setting `counters`. It lies just before the keys */
    union {
        block iv;
        uint8_t *long_iv; /* allocated once an IV outgrows the block, and then kept */
    };
};

/* Sets only `slack`. Queues an error if it returns NULL. */
struct cipher *cipher_allocate(const struct provider *provider, size_t bytes, size_t alignment);
OSSL_FUNC_cipher_dupctx_fn cipher_duplicate;
OSSL_FUNC_cipher_freectx_fn cipher_free;

static inline bool has_meter(const struct cipher *cipher)
{
    return RARELY(cipher->has_meter);
}

static inline struct usage_meter *meter_of(const struct cipher *cipher)
{
    return (struct usage_meter *)key_at(&cipher->keys, cipher->keys.aes_at) - 1;
}

/* No bytes gather in a shareable context, which must only be read. */
ALWAYS_INLINE void cipher_count_bytes(const struct descriptor *mode, struct cipher *cipher,
                                      size_t bytes)
{
    struct usage_meter *meter = meter_of(cipher);

    if (mode->is_shareable)
        atomic_fetch_add_explicit(&meter->counters->bytes, bytes, memory_order_relaxed);
    else if (!usage_hold_back(meter, bytes))
        usage_report(meter, bytes);
}

/* Returns a context that is zero but for its sizes, provider and meter, or NULL. */
ALWAYS_INLINE void *cipher_new(const struct provider *provider, const struct descriptor *mode,
                               size_t key_bytes, const char *mode_name)
{
    size_t meter_bytes = provider->is_counting ? sizeof(struct usage_meter) : 0;
    struct keys plan =
        keys_plan(&provider->selection.kernel, mode->extra_keys, mode->context_size + meter_bytes);
    struct cipher *cipher = cipher_allocate(provider, plan.end, keys_alignment(&plan));

    if (cipher == NULL)
        return NULL;
    *cipher = (struct cipher){plan,
                              provider,
                              cipher->slack,
                              .key_bytes = (uint8_t)key_bytes,
                              .iv_bytes = (uint8_t)mode->iv_bytes,
                              .tag_bytes = (uint8_t)mode->tag_bytes,
                              .has_meter = provider->is_counting};
    secret_wipe(cipher + 1, round_up(mode->context_size - sizeof *cipher, BLOCK_BYTES));
    keys_mark_unused(&cipher->keys);
    if (has_meter(cipher))
        usage_start_meter(meter_of(cipher), provider->usage_page, mode_name);
    return cipher;
}

/* Refuses a length that the mode does not take. */
bool cipher_make_room_for_iv(const struct descriptor *mode, struct cipher *cipher, uint64_t bytes);

static inline uint8_t *cipher_iv(struct cipher *cipher)
{
    return cipher->has_long_iv ? cipher->long_iv : cipher->iv.bytes;
}

static inline bool cipher_check_key_length(const struct cipher *cipher, uint64_t bytes)
{
    return bytes == cipher->key_bytes ||
           FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_KEY_LENGTH);
}

ALWAYS_INLINE void cipher_store_iv(const struct descriptor *mode, struct cipher *cipher,
                                   const uint8_t *iv, size_t bytes)
{
    uint8_t *stored = mode->max_iv_bytes > BLOCK_BYTES ? cipher_iv(cipher) : cipher->iv.bytes;

    if (bytes == BLOCK_BYTES) {
        store_block(stored, load_block(iv));
    } else if (bytes == 12) {
        store_le64(stored, load_le64(iv));
        store_le32(stored + 8, load_le32(iv + 8));
    } else {
        memmove(stored, iv, bytes);
    }
    cipher->iv_bytes = (uint8_t)bytes;
    cipher->iv_state = IV_PENDING;
}

/*
 * An init is these two steps, in OpenSSL's order, so an IV stays even if the key is refused. Both
 * the IV and the key are optional.
 */
ALWAYS_INLINE bool cipher_take_iv(const struct descriptor *mode, struct cipher *cipher,
                                  enum direction direction, const uint8_t *iv, size_t iv_bytes)
{
    cipher->direction = (uint8_t)direction;
    if (iv == NULL)
        return true;
    if (iv_bytes != mode->iv_bytes && !cipher_make_room_for_iv(mode, cipher, iv_bytes))
        return false;
    cipher_store_iv(mode, cipher, iv, iv_bytes);
    return true;
}

/*
 * The random generator's keys do not show that a program uses fastaes. They are for AES-256-ECB
 * and -CTR, and the first one comes before any IV.
 */
ALWAYS_INLINE bool cipher_may_serve_generator(const struct descriptor *mode,
                                              const struct cipher *cipher)
{
    return (mode->evp_mode == EVP_CIPH_ECB_MODE || mode->evp_mode == EVP_CIPH_CTR_MODE) &&
           cipher->key_bytes == 32 && (cipher->has_key || cipher->iv_state == IV_NONE) &&
           !release_has(cipher->provider, GENERATOR_KEEPS_OWN_AES);
}

ALWAYS_INLINE bool cipher_take_key(const struct descriptor *mode, struct cipher *cipher,
                                   const uint8_t *key, size_t key_bytes)
{
    if (key == NULL)
        return true;
    if (!cipher_check_key_length(cipher, key_bytes))
        return false;
    mode->set_key(&cipher->keys, key, key_bytes);
    if (!cipher_may_serve_generator(mode, cipher))
        usage_note_key(cipher->provider->usage_page);
    cipher->has_key = true;
    return true;
}

ALWAYS_INLINE bool cipher_init(const struct descriptor *mode, struct cipher *cipher,
                               enum direction direction, const uint8_t *key, size_t key_bytes,
                               const uint8_t *iv, size_t iv_bytes)
{
    return cipher_take_iv(mode, cipher, direction, iv, iv_bytes) &&
           cipher_take_key(mode, cipher, key, key_bytes);
}

static inline bool cipher_check_room(const struct cipher *cipher, size_t room, size_t bytes)
{
    return room >= bytes || FAIL_AS_DEFAULT(cipher->provider, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
}

/* Some OpenSSL releases pass a negative int through as a size_t. */
static inline bool is_negative_length(size_t bytes)
{
    return bytes > PTRDIFF_MAX;
}

/* Answers or applies one parameter of a context. */
typedef bool param_handler(struct cipher *cipher, OSSL_PARAM *param);

/* For use where `cipher` and `param` are in scope. Each queues an error if it gives false. */
#define WRITE_NUMBER(value) param_write_number(cipher->provider, param, value)
#define WRITE_OCTETS(bytes, size) param_write_octets(cipher->provider, param, bytes, size)
#define READ_NUMBER(variable, limit) param_read_number(cipher->provider, param, limit, &(variable))

#endif
