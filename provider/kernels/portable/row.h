/* The portable kernel, as the last row of every architecture's table. */
#ifndef FASTAES_KERNELS_PORTABLE_ROW_H
#define FASTAES_KERNELS_PORTABLE_ROW_H

#include "aes.h"
#include "ghash.h"
#include "kernels/table.h"

#define PORTABLE_GHASHES                                                                           \
    {                                                                                              \
        &ghash_portable, &ghash_portable_masked, IF_LEAKY_BUILD(&ghash_portable_table)             \
    }
#define PORTABLE_ROW(use)                                                                          \
    {                                                                                              \
        "portable", &aes_portable, PORTABLE_GHASHES, NULL, use                                     \
    }

#endif
