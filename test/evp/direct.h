/*
 * Calls a cipher through its dispatch table, as libcrypto does. EVP hides some arguments, such as
 * the length of a key and the room for output. There is one current context, so that a rule reads
 * as a list of calls.
 */
#ifndef FASTAES_TEST_DIRECT_H
#define FASTAES_TEST_DIRECT_H

#include "library.h"

#include <openssl/core_dispatch.h>

enum way { DECRYPTING, ENCRYPTING };

/* What the last update, cipher or final reported, and the last parameter's return_size. */
extern size_t written, returned;

/* The room beyond the input that those calls claim. EVP claims a block, if the cipher has any. */
extern size_t spare_room;

const OSSL_ALGORITHM *direct_select(const struct library *library, const char *mode,
                                    size_t key_bytes);
const OSSL_DISPATCH *direct_function(int id); /* NULL if the cipher lacks it */

/* Each frees the current context first. The copy is made before that. */
void new_context(void);
bool continue_in_copy(void);
void free_context(void);

void *current_context(void);

bool init_with(enum way way, const uint8_t *key, size_t key_bytes, const uint8_t *iv,
               size_t iv_bytes, const OSSL_PARAM params[]);

/* `id` is OSSL_FUNC_CIPHER_UPDATE or OSSL_FUNC_CIPHER_CIPHER. */
bool crypt_with(int id, uint8_t *out, size_t room, const uint8_t *in, size_t bytes);
bool update(uint8_t *out, const uint8_t *in, size_t bytes);
bool cipher(uint8_t *out, const uint8_t *in, size_t bytes);
bool final_into(uint8_t *out);
bool final(void);

bool set_list(const OSSL_PARAM params[]);
bool get_list(OSSL_PARAM params[]);

bool set_typed(const char *key, unsigned int type, const void *data, size_t size);
bool get_typed(const char *key, unsigned int type, void *data, size_t size);
bool set_octets(const char *key, const uint8_t *octets, size_t size);
bool get_octets(const char *key, uint8_t *octets, size_t size);
bool set_number(const char *key, int64_t number);

/* NO_NUMBER if the call fails or leaves the parameter unanswered. */
int64_t number(const char *key);

enum { NO_NUMBER = -1 };

#endif
