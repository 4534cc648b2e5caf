#include "papers.h"

#include "baselines/providers.h"
#include "fatal.h"
#include "tables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROW_START "%-19s %-12s"

struct row {
    const struct table *table;
    const char *name;
    const char *label;
    const struct contender *contender; /* NULL if this build lacks the GHASH method */
    struct cell {
        const struct cipher *cipher; /* NULL if the contender lacks it */
        const struct operation *operation;
    } cells[MAX_COLUMNS];
};

static struct row *rows;
static size_t row_count;

static struct row *new_row(const struct table *table, const char *name, const char *label,
                           const struct contender *contender)
{
    rows = realloc(rows, (row_count + 1) * sizeof *rows);
    if (rows == NULL)
        fatal("out of memory");
    rows[row_count] = (struct row){table, name, label, .contender = contender};
    return &rows[row_count++];
}

static void plan_cell(struct plan *plan, struct row *row, size_t index, const struct cipher *cipher,
                      enum operation_id operation)
{
    row->cells[index] = (struct cell){cipher, &operations[operation]};
    if (cipher != NULL)
        plan_add(plan, row->contender, cipher, &operations[operation],
                 row->table->columns[index].size);
}

static void plan_row(struct plan *plan, const struct table *table, const struct recipe *recipe,
                     const char *name, const struct contender *contender)
{
    struct row *row = new_row(table, name, recipe->label, contender);

    for (size_t c = 0; contender != NULL && table->columns[c].title != NULL; c++) {
        const struct column *column = &table->columns[c];
        char cipher[NAME_BYTES];

        (void)snprintf(cipher, sizeof cipher, "aes-%d-%s", column->key_bits,
                       column->mode != NULL ? column->mode : recipe->mode);
        plan_cell(plan, row, c, contender_cipher(contender, cipher),
                  recipe->decrypts ? DECRYPT : column->operation);
    }
}

static bool takes_kernel(const struct table *table, const char *kernel)
{
    for (const char *const *method = table->methods; *method != NULL; method++)
        if (strncmp(kernel, *method, strlen(*method)) == 0)
            return true;
    return false;
}

static void plan_kernel(struct plan *plan, const char *module, const char *kernel)
{
    const struct contender *usual =
        contender_fastaes(module, (struct settings){kernel, "auto", "all"});

    for (const struct table *table = tables; table < tables + TABLES; table++) {
        if (!takes_kernel(table, usual->kernel))
            continue;
        for (const struct recipe *recipe = table->recipes; recipe->label != NULL; recipe++) {
            struct settings settings = {kernel, recipe->ghash, "all"};

            plan_row(plan, table, recipe, usual->kernel,
                     recipe->ghash == NULL ? usual : contender_try_fastaes(module, settings));
        }
    }
}

static void plan_baselines(struct plan *plan)
{
    const struct contender *t_table = contender_baseline("t-table", t_table_provider);
    const struct contender *salsa20 = contender_baseline("salsa20", salsa20_provider);

    for (const struct table *table = tables; table < tables + TABLES; table++)
        if (table->baseline.label != NULL)
            plan_row(plan, table, &table->baseline, t_table->kernel, t_table);
    for (size_t i = 0; i < salsa20->cipher_count; i++) {
        const struct cipher *cipher = &salsa20->ciphers[i];

        plan_cell(plan, new_row(&tables[LECTURE], salsa20->kernel, cipher->name, salsa20), 0,
                  cipher, ENCRYPT);
    }
}

void papers_plan(struct plan *plan, const char *module, const struct list *kernels)
{
    for (size_t k = 0; k < kernels->count; k++)
        plan_kernel(plan, module, kernels->items[k]);
    plan_baselines(plan);
}

static void print_row(const struct plan *plan, const struct row *row)
{
    printf(ROW_START, row->name, row->label);
    if (row->contender == NULL) {
        printf(" needs a build with -Dleaky_ghash_table=true\n");
        return;
    }
    for (size_t c = 0; row->table->columns[c].title != NULL; c++) {
        const struct trial *trial = plan_find(plan, row->cells[c].cipher, row->cells[c].operation,
                                              row->table->columns[c].size);

        if (trial == NULL)
            printf(" %7s", "-");
        else if (trial->size == 0)
            printf(" %7.0f", trial->costs[FASTAES].cycles);
        else
            printf(" %7.3f", trial->costs[FASTAES].cycles / trial_mean_bytes(trial));
    }
    printf("\n");
}

static void print_published(const struct published *row)
{
    char figures[128];

    (void)snprintf(figures, sizeof figures, "%s", row->figures);

    struct list words = list_split(figures);

    printf(ROW_START, row->machine, row->label);
    for (size_t i = 0; i < words.count; i++)
        printf(" %7s", words.items[i]);
    printf("\n");
}

void papers_report(const struct plan *plan)
{
    printf("This CPU's figures include the EVP layer, and the published ones do not.\n");
    for (const struct table *table = tables; table < tables + TABLES; table++) {
        printf("\n%s\n" ROW_START, table->title, "-- this CPU --", "");
        for (const struct column *column = table->columns; column->title != NULL; column++)
            printf(" %7s", column->title);
        printf("\n");
        for (size_t r = 0; r < row_count; r++)
            if (rows[r].table == table)
                print_row(plan, &rows[r]);
        printf("-- published --\n");
        for (const struct published *row = table->published; row->machine != NULL; row++)
            print_published(row);
    }
}
