/* GHASH in C, for any CPU. docs/software-ghash.md explains the methods. */
#ifndef FASTAES_KERNELS_PORTABLE_GHASH_H
#define FASTAES_KERNELS_PORTABLE_GHASH_H

#include "kernel.h"

extern const struct ghash_part ghash_portable, ghash_portable_masked;

#ifdef FASTAES_LEAKY_GHASH_TABLE
extern const struct ghash_part ghash_portable_table;
#endif

#endif
