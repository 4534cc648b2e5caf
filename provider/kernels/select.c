#include "select.h"

#include <string.h>

/* NULL for a method that this build lacks. */
static const char *const method_names[GHASH_METHODS] = {"auto", "masked", IF_LEAKY_BUILD("table")};

/* How much of an unknown name a message repeats. */
enum { QUOTED_BYTES = 40 };

static void append_up_to(char text[SELECTION_TEXT_BYTES], const char *more, size_t limit)
{
    size_t length = strlen(text);

    for (size_t i = 0; i < limit && more[i] != '\0' && length < SELECTION_TEXT_BYTES - 1; i++)
        text[length++] = more[i];
    text[length] = '\0';
}

static void append_each(char text[SELECTION_TEXT_BYTES], const char *const *pieces)
{
    for (; *pieces != NULL; pieces++)
        append_up_to(text, *pieces, SIZE_MAX);
}

#define APPEND(text, ...) append_each(text, (const char *const[]){__VA_ARGS__, NULL})

static void begin_refusal(struct selection *selection, const char *setting, const char *value,
                          const char *problem)
{
    APPEND(selection->text, setting, " \"");
    append_up_to(selection->text, value, QUOTED_BYTES);
    APPEND(selection->text, "\" ", problem, "; the choices ");
}

static bool row_runs_on(const struct kernel_row *row, cpu_features cpu, enum ghash_method method)
{
    struct kernel kernel = kernel_from_row(row, method);

    return kernel_runs_on(&kernel, cpu);
}

/* The row that a name stands for on this CPU, or NULL. Several rows may share a name. */
static const struct kernel_row *row_to_force(const char *name, cpu_features cpu,
                                             enum ghash_method method)
{
    for (size_t i = 0; i < kernel_table_rows; i++) {
        const struct kernel_row *row = &kernel_table[i];

        if (row->use != ROW_AUTO_ONLY && strcmp(row->name, name) == 0 &&
            row_runs_on(row, cpu, method))
            return row;
    }
    return NULL;
}

static void list_choices(char list[SELECTION_TEXT_BYTES], cpu_features cpu)
{
    list[0] = '\0';
    for (size_t i = 0; i < kernel_table_rows; i++)
        if (row_to_force(kernel_table[i].name, cpu, GHASH_AUTO) == &kernel_table[i])
            APPEND(list, list[0] == '\0' ? "" : ",", kernel_table[i].name);
}

static enum selection_outcome refuse_kernel(struct selection *selection, cpu_features cpu,
                                            const char *name, const char *problem)
{
    begin_refusal(selection, "kernel", name, problem);
    APPEND(selection->text, "on this CPU are auto");
    for (size_t i = 0; i < kernel_table_rows; i++)
        if (row_to_force(kernel_table[i].name, cpu, GHASH_AUTO) == &kernel_table[i])
            APPEND(selection->text, ", ", kernel_table[i].name);
    return SELECTION_FAILED;
}

static enum selection_outcome refuse_ghash(struct selection *selection, const char *name)
{
    begin_refusal(selection, "ghash", name,
                  strcmp(name, "table") == 0 ? "leaks the hash key, and is not in this build"
                                             : "is unknown");
    APPEND(selection->text, "are auto");
    for (enum ghash_method method = GHASH_AUTO + 1; method < GHASH_METHODS; method++)
        if (method_names[method] != NULL)
            APPEND(selection->text, ", ", method_names[method]);
    return SELECTION_FAILED;
}

/* Takes a row that the CPU runs, unless it computes a wrong answer. */
static bool try_row(struct selection *selection, const struct kernel_request *request,
                    const struct kernel_row *row, enum ghash_method method)
{
    selection->kernel = kernel_from_row(row, method);
    if (!kernel_self_test(&selection->kernel, request->operations, request->workspace))
        return false;
    APPEND(selection->text, "kernel=", row->name, " ghash=", selection->kernel.ghash->name);
    if (method == GHASH_TABLE && selection->kernel.ghash != row->ghash[GHASH_AUTO])
        APPEND(selection->text, " (not constant-time: the tables leak the hash key)");
    return true;
}

static enum selection_outcome select_by_name(struct selection *selection,
                                             const struct kernel_request *request,
                                             enum ghash_method method)
{
    const char *name = request->kernel_setting;
    cpu_features cpu = request->cpu;
    const struct kernel_row *row = row_to_force(name, cpu, method);

    if (row == NULL) {
        bool exists = row_to_force(name, ~(cpu_features)0, GHASH_AUTO) != NULL;

        return refuse_kernel(selection, cpu, name, exists ? "cannot run here" : "is unknown");
    }
    return try_row(selection, request, row, method)
               ? SELECTION_MADE
               : refuse_kernel(selection, cpu, name, "failed its self-test");
}

static bool is_candidate(const struct kernel_row *row, cpu_features cpu, enum ghash_method method)
{
    return row->use != ROW_FORCED_ONLY && row_runs_on(row, cpu, method);
}

/* Returns NULL if fastaes should serve this CPU. */
static const char *reason_to_decline(cpu_features cpu, enum ghash_method method)
{
    for (size_t i = 0; i < kernel_table_rows; i++)
        if (is_candidate(&kernel_table[i], cpu, method))
            return (cpu & ~kernel_table[i].aes->needs & CPU_AES) != 0
                       ? "no kernel can use this CPU's AES instructions"
                       : NULL;
    return "OpenSSL may use hardware on this architecture that fastaes does not";
}

static enum selection_outcome select_fastest(struct selection *selection,
                                             const struct kernel_request *request,
                                             enum ghash_method method)
{
    cpu_features cpu = request->cpu & ~request->hidden;
    const char *reason = reason_to_decline(cpu, method);
    size_t chosen = 0;

    if (reason != NULL) {
        APPEND(selection->text, "kernel=none ghash=none (", reason, ")");
        return SELECTION_DECLINED;
    }
    while (chosen < kernel_table_rows &&
           !(is_candidate(&kernel_table[chosen], cpu, method) &&
             try_row(selection, request, &kernel_table[chosen], method)))
        chosen++;
    if (chosen == kernel_table_rows)
        APPEND(selection->text, "no kernel works:");
    for (size_t i = 0; i < chosen; i++)
        if (is_candidate(&kernel_table[i], cpu, method))
            APPEND(selection->text, " (", kernel_table[i].name, " failed its self-test)");
    return chosen < kernel_table_rows ? SELECTION_MADE : SELECTION_FAILED;
}

enum selection_outcome kernel_select(struct selection *selection,
                                     const struct kernel_request *request)
{
    selection->text[0] = '\0';
    list_choices(selection->choices, request->cpu);
    for (enum ghash_method method = GHASH_AUTO; method < GHASH_METHODS; method++) {
        if (method_names[method] == NULL ||
            strcmp(request->ghash_setting, method_names[method]) != 0)
            continue;
        if (strcmp(request->kernel_setting, "auto") == 0)
            return select_fastest(selection, request, method);
        return select_by_name(selection, request, method);
    }
    return refuse_ghash(selection, request->ghash_setting);
}
