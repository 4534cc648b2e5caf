#include "papers.h"

#include "baselines/providers.h"
#include "fatal.h"
#include "tables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINE_START "%-19s %-12s"

struct line {
    const struct table *table;
    const char *name;
    const char *label;
    const struct provider *provider; /* NULL if this build lacks the GHASH method */
    struct cell {
        const struct cipher *cipher; /* NULL if the provider lacks it */
        const struct operation *operation;
    } cells[MAX_COLUMNS];
};

static struct line *lines;
static size_t line_count;

static struct line *new_line(const struct table *table, const char *name, const char *label,
                             const struct provider *provider)
{
    lines = realloc(lines, (line_count + 1) * sizeof *lines);
    if (lines == NULL)
        fatal("out of memory");
    lines[line_count] = (struct line){table, name, label, .provider = provider};
    return &lines[line_count++];
}

static void plan_cell(struct plan *plan, struct line *line, size_t index,
                      const struct cipher *cipher, enum operation_id operation)
{
    line->cells[index] = (struct cell){cipher, &operations[operation]};
    if (cipher != NULL)
        plan_add(plan, line->provider, cipher, &operations[operation],
                 line->table->columns[index].size);
}

static void plan_line(struct plan *plan, const struct table *table, const struct recipe *recipe,
                      const char *name, const struct provider *provider)
{
    struct line *line = new_line(table, name, recipe->label, provider);

    for (size_t c = 0; provider != NULL && table->columns[c].title != NULL; c++) {
        const struct column *column = &table->columns[c];
        char cipher[NAME_BYTES];

        (void)snprintf(cipher, sizeof cipher, "aes-%d-%s", column->key_bits,
                       column->mode != NULL ? column->mode : recipe->mode);
        plan_cell(plan, line, c, provider_cipher(provider, cipher),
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
    const struct provider *usual =
        provider_fastaes(module, (struct settings){kernel, "auto", .modes = "all"});

    for (const struct table *table = tables; table < tables + TABLES; table++) {
        if (!takes_kernel(table, usual->kernel))
            continue;
        for (const struct recipe *recipe = table->recipes; recipe->label != NULL; recipe++) {
            struct settings settings = {kernel, recipe->ghash, .modes = "all"};

            plan_line(plan, table, recipe, usual->kernel,
                      recipe->ghash == NULL ? usual : provider_try_fastaes(module, settings));
        }
    }
}

static void plan_baselines(struct plan *plan)
{
    const struct provider *t_table = provider_baseline("t-table", t_table_provider);
    const struct provider *salsa20 = provider_baseline("salsa20", salsa20_provider);

    for (const struct table *table = tables; table < tables + TABLES; table++)
        if (table->baseline.label != NULL)
            plan_line(plan, table, &table->baseline, t_table->kernel, t_table);
    for (size_t i = 0; i < salsa20->cipher_count; i++) {
        const struct cipher *cipher = &salsa20->ciphers[i];

        plan_cell(plan, new_line(&tables[LECTURE], salsa20->kernel, cipher->name, salsa20), 0,
                  cipher, ENCRYPT);
    }
}

void papers_plan(struct plan *plan, const char *module, const struct list *kernels)
{
    for (size_t k = 0; k < kernels->count; k++)
        plan_kernel(plan, module, kernels->items[k]);
    plan_baselines(plan);
}

static void print_line(const struct plan *plan, const struct line *line)
{
    printf(LINE_START, line->name, line->label);
    if (line->provider == NULL) {
        printf(" needs a build with -Dleaky_ghash_table=true\n");
        return;
    }
    for (size_t c = 0; line->table->columns[c].title != NULL; c++) {
        const struct row *row = plan_find(plan, line->cells[c].cipher, line->cells[c].operation,
                                          line->table->columns[c].size);

        if (row == NULL)
            printf(" %7s", "-");
        else if (row->size == 0)
            printf(" %7.0f", row->costs[FASTAES].cycles);
        else
            printf(" %7.3f", row->costs[FASTAES].cycles / row_mean_bytes(row));
    }
    printf("\n");
}

static void print_published(const struct published *line)
{
    char figures[128];

    (void)snprintf(figures, sizeof figures, "%s", line->figures);

    struct list words = list_split(figures);

    printf(LINE_START, line->machine, line->label);
    for (size_t i = 0; i < words.count; i++)
        printf(" %7s", words.items[i]);
    printf("\n");
}

void papers_report(const struct plan *plan)
{
    printf("This CPU's figures include the EVP layer, and the published ones do not.\n");
    for (const struct table *table = tables; table < tables + TABLES; table++) {
        printf("\n%s\n" LINE_START, table->title, "-- this CPU --", "");
        for (const struct column *column = table->columns; column->title != NULL; column++)
            printf(" %7s", column->title);
        printf("\n");
        for (size_t r = 0; r < line_count; r++)
            if (lines[r].table == table)
                print_line(plan, &lines[r]);
        printf("-- published --\n");
        for (const struct published *line = table->published; line->machine != NULL; line++)
            print_published(line);
    }
}
