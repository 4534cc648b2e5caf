/*
 * The baselines as providers that are built into the benchmark, so that they pay for EVP as the
 * kernels do. They only encrypt, and keep no partial block between updates.
 */
#ifndef FASTAES_BENCH_BASELINE_PROVIDERS_H
#define FASTAES_BENCH_BASELINE_PROVIDERS_H

#include <openssl/core.h>

/* AES in CTR and CBC. */
OSSL_provider_init_fn t_table_provider;

#endif
