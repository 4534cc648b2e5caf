/* The state of fastaes in one OpenSSL library context, and its calls into the core. */
#ifndef FASTAES_PROVIDER_H
#define FASTAES_PROVIDER_H

#include "kernels/select.h"

#include <openssl/core.h>
#include <openssl/core_dispatch.h>
#include <openssl/proverr.h>
#include <stdatomic.h>

/* The module does not link libcrypto, which hands it these functions instead. */
struct upcalls {
    OSSL_FUNC_core_get_params_fn *get_params;
    OSSL_FUNC_core_new_error_fn *new_error;
    OSSL_FUNC_core_set_error_debug_fn *set_error_debug;
    OSSL_FUNC_core_vset_error_fn *vset_error;
    OSSL_FUNC_CRYPTO_malloc_fn *allocate;
    OSSL_FUNC_CRYPTO_free_fn *free;
    /* For standing aside for FIPS. libcrypto has them all, and a lesser host may have none. */
    OSSL_FUNC_provider_register_child_cb_fn *register_child;
    OSSL_FUNC_provider_deregister_child_cb_fn *deregister_child;
    OSSL_FUNC_provider_name_fn *provider_name;
    OSSL_FUNC_provider_up_ref_fn *provider_up_ref;
    OSSL_FUNC_provider_free_fn *provider_free;
    /* For fetch_cache.c, and likewise optional. */
    OSSL_FUNC_core_get_libctx_fn *get_library_context;
    OSSL_FUNC_core_set_error_mark_fn *set_error_mark;
    OSSL_FUNC_core_pop_error_to_mark_fn *pop_error_to_mark;
};

typedef EVP_CIPHER *fetch_cipher_fn(OSSL_LIB_CTX *context, const char *name, const char *query);
typedef void free_cipher_fn(EVP_CIPHER *cipher);

/* Functions of libcrypto that are no upcalls. See fetch_cache.c. */
struct host_functions {
    fetch_cipher_fn *fetch_cipher;
    free_cipher_fn *free_cipher;
};

/* See fips.c. */
struct fips_watch {
    atomic_bool was_seen;
    atomic_bool default_was_seen;
    atomic_bool ciphers_were_offered;
    atomic_bool may_have_children;
    atomic_bool we_went_inactive;
};

struct provider {
    const OSSL_CORE_HANDLE *handle;
    struct upcalls core;
    struct selection selection;
    struct host_functions host;
    bool offers_ciphers;
    bool needs_default;      /* to offer them: see entry.c */
    atomic_bool was_queried; /* for algorithms: see speed_command.h */
    struct fips_watch fips;
    struct usage_page *usage_page;
    bool is_counting;
    uint32_t release_changes; /* see evp/release.h */
};

/* Returns false if one that the module cannot do without is missing. */
bool provider_find_upcalls(struct provider *provider, const OSSL_DISPATCH *offered);

/* A key of the provider's section in openssl.cnf, or a fact like "provider-name". NULL if unset. */
const char *provider_core_text(const struct provider *provider, const char *key);

/* The module's only source of memory, aligned as by malloc. NULL if there is none. */
void *provider_allocate(const struct provider *provider, size_t bytes);
/* Does not wipe. */
void provider_free(const struct provider *provider, void *memory);

/*
 * Queues an OpenSSL error with a PROV_R_* reason and a printf-style detail, unless `provider` is
 * NULL. Another library's reason comes packed by ERR_PACK. Evaluates to false.
 */
#define FAIL(provider, reason, ...)                                                                \
    (provider_raise(provider, __FILE__, __LINE__, __func__, reason, __VA_ARGS__), false)

/* For a call that OpenSSL's own AES refuses too. That adds no detail, and programs compare text. */
#define FAIL_AS_DEFAULT(provider, reason) FAIL(provider, reason, NULL)

__attribute__((cold, format(printf, 6, 7))) void provider_raise(const struct provider *provider,
                                                                const char *file, int line,
                                                                const char *function, int reason,
                                                                const char *format, ...);

#endif
