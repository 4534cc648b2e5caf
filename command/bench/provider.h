/* A provider in a library context of its own, so that several kernels can be loaded at once. */
#ifndef FASTAES_BENCH_CONTENDER_H
#define FASTAES_BENCH_CONTENDER_H

#include "cipher.h"
#include "list.h"

/* The module's settings. NULL leaves one to the environment. */
struct settings {
    const char *kernel, *ghash, *modes;
};

struct contender {
    OSSL_LIB_CTX *library;
    OSSL_PROVIDER *provider;
    char kernel[NAME_BYTES]; /* what fastaes reports having chosen, or the baseline's name */
    char ghash[NAME_BYTES];
    bool is_baseline;
    struct cipher *ciphers; /* not filled in for the default provider */
    size_t cipher_count;
    struct contender *next;
};

const struct contender *contender_default(void);

/* A provider that is built into the benchmark. */
const struct contender *contender_baseline(const char *name, OSSL_provider_init_fn *init);

/* Returns NULL if the module refuses the settings, where contender_fastaes ends the program. */
const struct contender *contender_try_fastaes(const char *module, struct settings settings);
const struct contender *contender_fastaes(const char *module, struct settings settings);

/* By any of its names, in either case. Returns NULL if the contender has no such cipher. */
const struct cipher *contender_cipher(const struct contender *contender, const char *name);
bool contender_has_mode(const struct contender *contender, const char *mode);

/* Every kernel that the module runs on this CPU. */
struct list contender_kernels(const char *module);

void contender_unload_all(void);

#endif
