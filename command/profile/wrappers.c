/*
 * Stands in for libcrypto's cipher functions. Each passes its arguments on untouched. Of a key, an
 * IV or data it looks only at whether the pointer is NULL.
 */
#include "call.h"

static void count_init(struct call *call, const EVP_CIPHER_CTX *context, bool has_cipher,
                       bool has_key, bool has_iv)
{
    call_identify(call, context);
    call_count(call, has_cipher || has_key ? SET_UP_ROW : FRAMING_ROW);
    call_note(call, NEW_CONTEXT, has_cipher);
    call_note(call, NEW_KEY, has_key);
    call_note(call, NEW_MESSAGE, has_iv);
}

/* AAD has no output, and EVP_Cipher ends a message when it has no input. */
static void count_update(struct call *call, const EVP_CIPHER_CTX *context, bool has_data)
{
    call_identify(call, context);
    if (has_data && call->bytes > 0)
        call_count_data(call, context);
    else
        call_count(call, FRAMING_ROW);
}

/* TLS 1.2 and OpenSSH begin a message without an init. */
static void count_control(struct call *call, const EVP_CIPHER_CTX *context, int type)
{
    count_update(call, context, false);
    call_note(call, NEW_MESSAGE, type == EVP_CTRL_AEAD_TLS1_AAD || type == EVP_CTRL_GCM_IV_GEN);
}

/* The context forgets its cipher in the call that follows, so it is asked first. */
static void identify_early(struct call *call, const EVP_CIPHER_CTX *context)
{
    call_identify(call, context);
    call_restart(call);
}

/*
 * Each major release of OpenSSL gives its symbols a version of their own, and a process may hold
 * two releases. So there is a wrapper for each, and `symbol` is the name that it is exported under.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EXPORT(major, symbol, type, name, parameters, bytes, body)                                 \
    __asm__(".symver wrapper_" #major "_" #name ", " symbol);                                      \
    __attribute__((visibility("default"))) type wrapper_##major##_##name parameters                \
    {                                                                                              \
        struct call call = call_enter(__builtin_return_address(0), major, bytes);                  \
                                                                                                   \
        body                                                                                       \
    }

#define STAND_IN(type, name, parameters, bytes, body)                                              \
    EXPORT(3, #name "@@OPENSSL_3.0.0", type, name, parameters, bytes, body)                        \
    EXPORT(4, #name "@OPENSSL_4.0.0", type, name, parameters, bytes, body)

#define WRAP(name, parameters, arguments, bytes, count)                                            \
    STAND_IN(int, name, parameters, bytes, {                                                       \
        int result = call.original->name arguments;                                                \
                                                                                                   \
        call_return(&call);                                                                        \
        count;                                                                                     \
        return result;                                                                             \
    })

#define CONTEXT EVP_CIPHER_CTX *context
#define CIPHER const EVP_CIPHER *cipher
#define KEY_AND_IV const unsigned char *key, const unsigned char *iv
#define PARAMS const OSSL_PARAM params[]

#define WRAP_INIT(name, parameters, arguments)                                                     \
    WRAP(name, parameters, arguments, 0,                                                           \
         count_init(&call, context, cipher != NULL, key != NULL, iv != NULL))

#define WRAP_UPDATE(name)                                                                          \
    WRAP(name, (CONTEXT, unsigned char *out, int *written, const unsigned char *in, int bytes),    \
         (context, out, written, in, bytes), bytes, count_update(&call, context, out != NULL))

#define WRAP_FINAL(name)                                                                           \
    WRAP(name, (CONTEXT, unsigned char *out, int *written), (context, out, written), 0,            \
         count_update(&call, context, false))

/* The random generator's AES stays on OpenSSL's own code, so it is hidden from the counts. */
#define HIDE(name, parameters, arguments) WRAP(name, parameters, arguments, 0, (void)0)

/* clang-format off */
WRAP_INIT(EVP_EncryptInit, (CONTEXT, CIPHER, KEY_AND_IV), (context, cipher, key, iv))
WRAP_INIT(EVP_DecryptInit, (CONTEXT, CIPHER, KEY_AND_IV), (context, cipher, key, iv))
WRAP_INIT(EVP_CipherInit, (CONTEXT, CIPHER, KEY_AND_IV, int direction),
          (context, cipher, key, iv, direction))

WRAP_INIT(EVP_EncryptInit_ex, (CONTEXT, CIPHER, ENGINE *engine, KEY_AND_IV),
          (context, cipher, engine, key, iv))
WRAP_INIT(EVP_DecryptInit_ex, (CONTEXT, CIPHER, ENGINE *engine, KEY_AND_IV),
          (context, cipher, engine, key, iv))
WRAP_INIT(EVP_CipherInit_ex, (CONTEXT, CIPHER, ENGINE *engine, KEY_AND_IV, int direction),
          (context, cipher, engine, key, iv, direction))

WRAP_INIT(EVP_EncryptInit_ex2, (CONTEXT, CIPHER, KEY_AND_IV, PARAMS),
          (context, cipher, key, iv, params))
WRAP_INIT(EVP_DecryptInit_ex2, (CONTEXT, CIPHER, KEY_AND_IV, PARAMS),
          (context, cipher, key, iv, params))
WRAP_INIT(EVP_CipherInit_ex2, (CONTEXT, CIPHER, KEY_AND_IV, int direction, PARAMS),
          (context, cipher, key, iv, direction, params))

WRAP_UPDATE(EVP_EncryptUpdate)
WRAP_UPDATE(EVP_DecryptUpdate)
WRAP_UPDATE(EVP_CipherUpdate)

WRAP_FINAL(EVP_EncryptFinal)
WRAP_FINAL(EVP_DecryptFinal)
WRAP_FINAL(EVP_CipherFinal)
WRAP_FINAL(EVP_EncryptFinal_ex)
WRAP_FINAL(EVP_DecryptFinal_ex)
WRAP_FINAL(EVP_CipherFinal_ex)

WRAP(EVP_Cipher, (CONTEXT, unsigned char *out, const unsigned char *in, unsigned int bytes),
     (context, out, in, bytes), bytes, count_update(&call, context, out != NULL && in != NULL))

WRAP(EVP_CIPHER_CTX_ctrl, (CONTEXT, int type, int number, void *pointer),
     (context, type, number, pointer), 0, count_control(&call, context, type))

HIDE(EVP_RAND_instantiate,
     (EVP_RAND_CTX *generator, unsigned int strength, int resistance,
      const unsigned char *personal, size_t personal_bytes, PARAMS),
     (generator, strength, resistance, personal, personal_bytes, params))
HIDE(EVP_RAND_generate,
     (EVP_RAND_CTX *generator, unsigned char *out, size_t bytes, unsigned int strength,
      int resistance, const unsigned char *extra, size_t extra_bytes),
     (generator, out, bytes, strength, resistance, extra, extra_bytes))
HIDE(EVP_RAND_reseed,
     (EVP_RAND_CTX *generator, int resistance, const unsigned char *entropy, size_t entropy_bytes,
      const unsigned char *extra, size_t extra_bytes),
     (generator, resistance, entropy, entropy_bytes, extra, extra_bytes))

STAND_IN(void, EVP_CIPHER_CTX_free, (CONTEXT), 0, {
    identify_early(&call, context);
    call.original->EVP_CIPHER_CTX_free(context);
    call_return(&call);
    call_count(&call, SET_UP_ROW);
})

STAND_IN(int, EVP_CIPHER_CTX_reset, (CONTEXT), 0, {
    identify_early(&call, context);

    int result = call.original->EVP_CIPHER_CTX_reset(context);

    call_return(&call);
    call_count(&call, SET_UP_ROW);
    return result;
})
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */
