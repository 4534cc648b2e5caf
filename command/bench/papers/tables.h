/* The comparisons that the papers make: what to measure for each, and what was published. */
#ifndef FASTAES_BENCH_TABLES_H
#define FASTAES_BENCH_TABLES_H

#include "plan.h"

enum { KASPER_SCHWABE, HAMBURG, GUERON, LECTURE, TABLES };

/* Each list ends with an entry of zeros. */
enum { MAX_COLUMNS = 10, MAX_RECIPES = 8, MAX_METHODS = 4 };

struct column {
    const char *title;
    size_t size;
    enum operation_id operation;
    int key_bits;
    const char *mode; /* NULL: the recipe's */
};

/* A row, for each kernel that the table takes. */
struct recipe {
    const char *label;
    const char *mode;
    bool decrypts;
    const char *ghash; /* NULL: auto */
};

struct published {
    const char *machine;
    const char *label;
    const char *figures; /* one a column, with spaces between, and "-" where there is none */
};

struct table {
    const char *title;
    const char *methods[MAX_METHODS]; /* how its kernels' names start */
    struct column columns[MAX_COLUMNS];
    struct recipe recipes[MAX_RECIPES];
    struct recipe baseline; /* the row of the T-tables, if it has a label */
    const struct published *published;
};

extern const struct table tables[TABLES];

#endif
