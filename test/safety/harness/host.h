/*
 * Stands in for libcrypto: loads the module and calls its dispatch table. A check then sees the
 * module's own instructions, stack and allocations, and nothing of the library's.
 */
#ifndef FASTAES_TEST_HOST_H
#define FASTAES_TEST_HOST_H

#include "each_kernel.h"
#include "modes.h"

#include <openssl/core.h>
#include <openssl/core_dispatch.h>

enum { HOST_ERROR_BYTES = 512 };

struct host {
    const char *kernel_setting; /* as in openssl.cnf; NULL if absent */
    const char *ghash_setting;
    void *provider;
    const OSSL_DISPATCH *functions;
    int errors; /* raised so far; the next two describe the last */
    int reason;
    char detail[HOST_ERROR_BYTES];
};

struct host_cipher {
    OSSL_FUNC_cipher_newctx_fn *new_context;
    OSSL_FUNC_cipher_dupctx_fn *copy_context;
    OSSL_FUNC_cipher_freectx_fn *free_context;
    OSSL_FUNC_cipher_encrypt_init_fn *encrypt_init;
    OSSL_FUNC_cipher_decrypt_init_fn *decrypt_init;
    OSSL_FUNC_cipher_update_fn *update;
    OSSL_FUNC_cipher_final_fn *final;
    OSSL_FUNC_cipher_cipher_fn *raw; /* NULL in key wrap */
    OSSL_FUNC_cipher_get_ctx_params_fn *get;
    OSSL_FUNC_cipher_set_ctx_params_fn *set;
};

typedef void any_fn(void);

/* Bails out if the table lacks it. */
any_fn *dispatch_function(const OSSL_DISPATCH *table, int id);

/* Lists of one parameter. */
#define OCTETS(key, data, size)                                                                    \
    ((OSSL_PARAM[]){{key, OSSL_PARAM_OCTET_STRING, data, size, 0}, {NULL, 0, NULL, 0, 0}})
#define NUMBER(key, type, value)                                                                   \
    ((OSSL_PARAM[]){{key, OSSL_PARAM_UNSIGNED_INTEGER, &(type){value}, sizeof(type), 0},           \
                    {NULL, 0, NULL, 0, 0}})

/* FASTAES_MODULE if that is set, or else fastaes.so in OPENSSL_MODULES. */
const char *module_path(void);
OSSL_provider_init_fn *module_entry(void);
uint8_t *module_start(void);

/* Initialises the provider with the settings in `host`, and with every mode. */
bool host_try_start(struct host *host, OSSL_provider_init_fn *entry);
/* These bail out on failure. A kernel that no setting names comes from the test's own copy. */
void host_start_any(struct host *host);
void host_start_case(struct host *host, const struct kernel_case *each);
void host_stop(struct host *host);

/* Costly checks take only the cases that a setting names and that have a part not seen before. */
bool brings_new_part(const struct kernel_case *each);

/* True for the first case, which is the fastest, and for the first that is all C. */
bool shows_most_c(const struct kernel_case *each);

/* CTR always is, since the planted faults lie in it. */
static inline bool is_tested_mode(const struct mode *mode)
{
    return mode == &modes[MODE_CTR] || is_wanted_mode(mode);
}

bool host_get_params(const struct host *host, OSSL_PARAM params[]);
const OSSL_ALGORITHM *host_offers(const struct host *host, int operation);
struct host_cipher host_cipher(const struct host *host, const struct mode *mode,
                               size_t aes_key_bytes);

/* The kernel that new contexts get. A test may change it, to plant a fault. */
struct kernel *host_kernel(const struct host *host);

#endif
