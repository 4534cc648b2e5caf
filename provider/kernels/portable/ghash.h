/* GHASH in C, for any CPU. Each part's file explains its method. */
#ifndef FASTAES_KERNELS_PORTABLE_GHASH_H
#define FASTAES_KERNELS_PORTABLE_GHASH_H

#include "kernel.h"

extern const struct ghash_part ghash_portable, ghash_portable_masked;
ghash_set_key_fn ghash_set_masked_key;

#ifdef FASTAES_LEAKY_GHASH_TABLE
extern const struct ghash_part ghash_portable_table;
ghash_set_key_fn ghash_set_table_key;
#endif

#endif
