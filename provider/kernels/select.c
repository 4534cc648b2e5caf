#include "select.h"

#include "self_test.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* NULL for a method that this build lacks. */
static const char *const method_names[GHASH_METHODS] = {"auto", "masked", IF_LEAKY_BUILD("table")};

__attribute__((format(printf, 2, 3))) static void append(char text[SELECTION_TEXT_BYTES],
                                                         const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(text + length, SELECTION_TEXT_BYTES - length, format, arguments);
    va_end(arguments);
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
            append(list, "%s%s", list[0] == '\0' ? "" : ",", kernel_table[i].name);
}

static enum selection_outcome refuse_kernel(struct selection *selection, cpu_features cpu,
                                            const char *name, const char *problem)
{
    append(selection->text, "kernel \"%.40s\" %s; the choices on this CPU are auto", name, problem);
    for (size_t i = 0; i < kernel_table_rows; i++)
        if (row_to_force(kernel_table[i].name, cpu, GHASH_AUTO) == &kernel_table[i])
            append(selection->text, ", %s", kernel_table[i].name);
    return SELECTION_FAILED;
}

static enum selection_outcome refuse_ghash(struct selection *selection, const char *name)
{
    append(selection->text, "ghash \"%.40s\" %s; the choices are auto", name,
           strcmp(name, "table") == 0 ? "leaks the hash key, and is not in this build"
                                      : "is unknown");
    for (enum ghash_method method = GHASH_AUTO + 1; method < GHASH_METHODS; method++)
        if (method_names[method] != NULL)
            append(selection->text, ", %s", method_names[method]);
    return SELECTION_FAILED;
}

/* Tries a row that the CPU runs. SELECTION_DECLINED means that it computed a wrong answer. */
static enum selection_outcome try_row(struct selection *selection, const struct kernel_row *row,
                                      enum ghash_method method)
{
    selection->kernel = kernel_from_row(row, method);

    enum self_test_result result = kernel_self_test(&selection->kernel);

    if (result == SELF_TEST_NO_MEMORY) {
        append(selection->text, "out of memory for the self-test");
        return SELECTION_FAILED;
    }
    if (result == SELF_TEST_FAILED)
        return SELECTION_DECLINED;
    append(selection->text, "kernel=%s ghash=%s", row->name, selection->kernel.ghash->name);
    if (method == GHASH_TABLE && selection->kernel.ghash != row->ghash[GHASH_AUTO])
        append(selection->text, " (not constant-time: the tables leak the hash key)");
    return SELECTION_MADE;
}

static enum selection_outcome select_by_name(struct selection *selection, cpu_features cpu,
                                             const char *name, enum ghash_method method)
{
    const struct kernel_row *row = row_to_force(name, cpu, method);

    if (row == NULL) {
        bool exists = row_to_force(name, ~(cpu_features)0, GHASH_AUTO) != NULL;

        return refuse_kernel(selection, cpu, name, exists ? "cannot run here" : "is unknown");
    }

    enum selection_outcome outcome = try_row(selection, row, method);

    return outcome != SELECTION_DECLINED
               ? outcome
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

static enum selection_outcome select_fastest(struct selection *selection, cpu_features cpu,
                                             enum ghash_method method)
{
    const char *reason = reason_to_decline(cpu, method);
    char failures[SELECTION_TEXT_BYTES] = "";

    if (reason != NULL) {
        append(selection->text, "kernel=none ghash=none (%s)", reason);
        return SELECTION_DECLINED;
    }
    for (size_t i = 0; i < kernel_table_rows; i++) {
        if (!is_candidate(&kernel_table[i], cpu, method))
            continue;

        enum selection_outcome outcome = try_row(selection, &kernel_table[i], method);

        if (outcome != SELECTION_DECLINED) {
            append(selection->text, "%s", failures);
            return outcome;
        }
        append(failures, " (%s failed its self-test)", kernel_table[i].name);
    }
    append(selection->text, "no kernel works:%s", failures);
    return SELECTION_FAILED;
}

enum selection_outcome kernel_select(struct selection *selection, cpu_features cpu,
                                     const char *kernel_setting, const char *ghash_setting)
{
    selection->text[0] = '\0';
    list_choices(selection->choices, cpu);
    for (enum ghash_method method = GHASH_AUTO; method < GHASH_METHODS; method++) {
        if (method_names[method] == NULL || strcmp(ghash_setting, method_names[method]) != 0)
            continue;
        if (strcmp(kernel_setting, "auto") == 0)
            return select_fastest(selection, cpu, method);
        return select_by_name(selection, cpu, kernel_setting, method);
    }
    return refuse_ghash(selection, ghash_setting);
}
