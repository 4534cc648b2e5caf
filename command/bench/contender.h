/* A provider in a library context of its own, so that several kernels can be loaded at once. */
#ifndef FASTAES_BENCH_CONTENDER_H
#define FASTAES_BENCH_CONTENDER_H

#include "libcrypto.h"
#include "list.h"

enum { NAME_BYTES = 32 };

struct contender {
    OSSL_LIB_CTX *library;
    OSSL_PROVIDER *provider;
    char kernel[NAME_BYTES]; /* what fastaes reports having chosen */
    char ghash[NAME_BYTES];
};

const struct contender *contender_default(void);

/* NULL for `kernel` or `ghash` leaves the choice to the environment. Returns NULL if refused. */
const struct contender *contender_try_fastaes(const char *module, const char *kernel,
                                              const char *ghash);
const struct contender *contender_fastaes(const char *module, const char *kernel,
                                          const char *ghash);

/* Every kernel that the module runs on this CPU. */
struct list contender_kernels(const char *module);

void contender_unload_all(void);

#endif
