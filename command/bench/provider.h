/* A provider in a library context of its own, so that several kernels can be loaded at once. */
#ifndef FASTAES_BENCH_PROVIDER_H
#define FASTAES_BENCH_PROVIDER_H

#include "cipher.h"
#include "list.h"

/* The module's settings. NULL leaves one to the environment. */
struct settings {
    const char *kernel, *ghash, *modes, *counters;
};

struct provider {
    OSSL_LIB_CTX *library;
    OSSL_PROVIDER *handle;
    char kernel[NAME_BYTES]; /* what fastaes reports having chosen, or the baseline's name */
    char ghash[NAME_BYTES];
    bool is_baseline;
    struct cipher *ciphers; /* not filled in for the default provider */
    size_t cipher_count;
    struct provider *next;
};

const struct provider *provider_default(void);

/* A provider that is built into the benchmark. */
const struct provider *provider_baseline(const char *name, OSSL_provider_init_fn *init);

/* Returns NULL if the module refuses the settings, where provider_fastaes ends the program. */
const struct provider *provider_try_fastaes(const char *module, struct settings settings);
const struct provider *provider_fastaes(const char *module, struct settings settings);

/* By any of its names, in either case. Returns NULL if the provider has no such cipher. */
const struct cipher *provider_cipher(const struct provider *provider, const char *name);
bool provider_has_mode(const struct provider *provider, const char *mode);

/* Every kernel that the module runs on this CPU. */
struct list provider_kernels(const char *module);

void provider_unload_all(void);

#endif
