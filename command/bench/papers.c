#include "papers.h"

#include <stdio.h>
#include <string.h>

enum { MAX_COLUMNS = 7, MAX_ROWS = 64, MAX_RECIPES = 5, MAX_FAMILIES = 4 };

struct column {
    const char *title;
    enum operation operation;
    size_t size;
    const char *cipher; /* NULL: the row's */
};

/* A row for each kernel that the table takes. */
struct recipe {
    const char *label;
    const char *cipher;
    const char *ghash;
};

struct table {
    const char *title;
    const char *families[MAX_FAMILIES]; /* how the kernels' names start */
    struct column columns[MAX_COLUMNS + 1];
    struct recipe recipes[MAX_RECIPES];
};

static const struct table tables[] = {
    {"Käsper and Schwabe: AES-128 by packet size, in cycles a byte; key and IV in cycles",
     {"bitsliced"},
     {{"4096", ENCRYPT, 4096, NULL},
      {"1500", ENCRYPT, 1500, NULL},
      {"576", ENCRYPT, 576, NULL},
      {"40", ENCRYPT, 40, NULL},
      {"Imix", ENCRYPT, IMIX, NULL},
      {"key", SET_KEY, 0, NULL},
      {"IV", SET_IV, 0, NULL}},
     {{"CTR", "aes-128-ctr", "auto"},
      {"GCM, table", "aes-128-gcm", "table"},
      {"GCM, masked", "aes-128-gcm", "masked"},
      {"GCM, auto", "aes-128-gcm", "auto"}}},
    {"Hamburg: CTR by message size, in cycles a byte",
     {"vperm"},
     {{"32", ENCRYPT, 32, NULL}, {"512", ENCRYPT, 512, NULL}, {"4096", ENCRYPT, 4096, NULL}},
     {{"AES-128", "aes-128-ctr", "auto"},
      {"AES-192", "aes-192-ctr", "auto"},
      {"AES-256", "aes-256-ctr", "auto"}}},
    {"Gueron: GCM and its two halves on 16 KiB, in cycles a byte",
     {"vaes", "aesni", "armv8"},
     {{"GCM", ENCRYPT, 16384, NULL},
      {"CTR", ENCRYPT, 16384, "aes-128-ctr"},
      {"GHASH", HASH, 16384, NULL}},
     {{"AES-128", "aes-128-gcm", "auto"}}},
};

enum { TABLES = sizeof tables / sizeof tables[0] };

struct row {
    const struct recipe *recipe;
    const char *kernel;
    const struct contender *fastaes; /* NULL if this build lacks the GHASH method */
};

static struct row rows[TABLES][MAX_ROWS];
static size_t row_counts[TABLES];

static bool takes_kernel(const struct table *table, const char *kernel)
{
    for (const char *const *family = table->families; *family != NULL; family++)
        if (strncmp(kernel, *family, strlen(*family)) == 0)
            return true;
    return false;
}

static const struct cipher *cipher_of(const struct row *row, const struct column *column)
{
    return cipher_named(column->cipher != NULL ? column->cipher : row->recipe->cipher);
}

static void plan_row(struct plan *plan, const char *module, const struct table *table,
                     struct row *row)
{
    bool is_optional = strcmp(row->recipe->ghash, "table") == 0;

    row->fastaes = (is_optional ? contender_try_fastaes : contender_fastaes)(module, row->kernel,
                                                                             row->recipe->ghash);
    if (row->fastaes == NULL)
        return;
    for (const struct column *column = table->columns; column->title != NULL; column++)
        plan_add(plan, row->fastaes, cipher_of(row, column), column->operation, column->size);
}

void papers_plan(struct plan *plan, const char *module, const struct list *kernels)
{
    for (size_t t = 0; t < TABLES; t++) {
        for (size_t k = 0; k < kernels->count; k++) {
            if (!takes_kernel(&tables[t], kernels->items[k]))
                continue;
            for (const struct recipe *recipe = tables[t].recipes;
                 recipe->label != NULL && row_counts[t] < MAX_ROWS; recipe++) {
                struct row *row = &rows[t][row_counts[t]++];

                *row = (struct row){recipe, kernels->items[k], NULL};
                plan_row(plan, module, &tables[t], row);
            }
        }
    }
}

static void print_row(const struct plan *plan, const struct table *table, const struct row *row)
{
    printf("%-16s %-12s", row->kernel, row->recipe->label);
    if (row->fastaes == NULL) {
        printf(" needs a build with -Dleaky_ghash_table=true\n");
        return;
    }
    for (const struct column *column = table->columns; column->title != NULL; column++) {
        const struct trial *trial =
            plan_find(plan, row->fastaes, cipher_of(row, column), column->operation, column->size);
        double cycles = trial->costs[FASTAES].cycles;

        if (trial->size == 0)
            printf(" %7.0f", cycles);
        else
            printf(" %7.3f", cycles / trial_mean_bytes(trial));
    }
    printf("\n");
}

void papers_report(const struct plan *plan)
{
    for (size_t t = 0; t < TABLES; t++) {
        printf("\n%s\n", tables[t].title);
        if (row_counts[t] == 0) {
            printf("No kernel of this kind was measured.\n");
            continue;
        }
        printf("%29s", "");
        for (const struct column *column = tables[t].columns; column->title != NULL; column++)
            printf(" %7s", column->title);
        printf("\n");
        for (size_t r = 0; r < row_counts[t]; r++)
            print_row(plan, &tables[t], &rows[t][r]);
    }
}
