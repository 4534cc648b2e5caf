/* The kernels of this architecture, fastest first. Each architecture's folder defines the table. */
#ifndef FASTAES_KERNELS_TABLE_H
#define FASTAES_KERNELS_TABLE_H

#include "cpu.h"

#include <stdbool.h>

/* The values of the `ghash` setting. */
enum ghash_method { GHASH_AUTO, GHASH_MASKED, GHASH_TABLE, GHASH_METHODS };

/* The leaky method exists only in builds that ask for it. */
#ifdef FASTAES_LEAKY_GHASH_TABLE
#define IF_LEAKY_BUILD(part) (part)
#else
#define IF_LEAKY_BUILD(part) NULL
#endif

/* The parts of a variant that perlasm/kernels/software_ghash.pl generates, by `ghash` setting. */
#define SOFTWARE_GHASHES(shuffle, masked, table)                                                   \
    {                                                                                              \
        &(shuffle), &(masked), IF_LEAKY_BUILD(&(table))                                            \
    }

enum row_use {
    ROW_ANY,
    ROW_AUTO_ONLY,   /* a mix of parts for a CPU that has only some of the hardware */
    ROW_FORCED_ONLY, /* OpenSSL's own code may well be faster here */
};

struct kernel_row {
    const char *name;
    const struct aes_part *aes;
    const struct ghash_part *ghash[GHASH_METHODS]; /* a stitched row has only the first */
    const struct gcm_stitch *stitch;
    enum row_use use;
};

extern const struct kernel_row kernel_table[];
extern const size_t kernel_table_rows;

/* The result's `ghash` is NULL if this build lacks the method. */
static inline struct kernel kernel_from_row(const struct kernel_row *row, enum ghash_method method)
{
    return (struct kernel){row->name, row->aes,
                           row->ghash[row->stitch != NULL ? GHASH_AUTO : method], row->stitch};
}

static inline bool kernel_runs_on(const struct kernel *kernel, cpu_features cpu)
{
    return kernel->ghash != NULL && ((kernel->aes->needs | kernel->ghash->needs) & ~cpu) == 0;
}

#endif
