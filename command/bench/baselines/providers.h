/*
 * The baselines as providers that are built into the benchmark, so that they pay for EVP as the
 * kernels do. They only encrypt, and take a message in one update.
 */
#ifndef FASTAES_BENCH_BASELINE_PROVIDERS_H
#define FASTAES_BENCH_BASELINE_PROVIDERS_H

#include <openssl/core.h>

/* AES in CTR and CBC. */
OSSL_provider_init_fn t_table_provider;

/* SALSA20-XN works on N blocks at once. It offers nothing on a CPU that has no generated routines.
 */
OSSL_provider_init_fn salsa20_provider;

#endif
