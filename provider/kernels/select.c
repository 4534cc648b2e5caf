#include "select.h"

#include "self_test.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const method_names[GHASH_METHODS] = {"auto", "masked", "table"};

__attribute__((format(printf, 2, 3))) static void append(char text[SELECTION_TEXT_BYTES],
                                                         const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(text + length, SELECTION_TEXT_BYTES - length, format, arguments);
    va_end(arguments);
}

static bool row_runs_on(const struct kernel_row *row, cpu_features cpu)
{
    struct kernel kernel = kernel_from_row(row, GHASH_AUTO);

    return kernel_runs_on(&kernel, cpu);
}

static enum selection_outcome refuse_kernel(struct selection *selection, cpu_features cpu,
                                            const char *name, const char *problem)
{
    append(selection->text, "kernel \"%.40s\" %s; the choices on this CPU are auto", name, problem);
    for (size_t i = 0; i < kernel_table_rows; i++)
        if (kernel_table[i].use != ROW_AUTO_ONLY && row_runs_on(&kernel_table[i], cpu))
            append(selection->text, ", %s", kernel_table[i].name);
    return SELECTION_FAILED;
}

static enum selection_outcome refuse_ghash(struct selection *selection, const char *name,
                                           const char *problem)
{
    append(selection->text, "ghash \"%.40s\" %s; the choices are auto, masked", name, problem);
#ifdef FASTAES_LEAKY_GHASH_TABLE
    append(selection->text, ", table");
#endif
    return SELECTION_FAILED;
}

/* Tries a row that the CPU runs. SELECTION_DECLINED means that it computed a wrong answer. */
static enum selection_outcome try_row(struct selection *selection, const struct kernel_row *row,
                                      enum ghash_method method)
{
    selection->kernel = kernel_from_row(row, method);
    if (selection->kernel.ghash == NULL)
        return refuse_ghash(selection, method_names[method], "is not in this build");

    enum self_test_result result = kernel_self_test(&selection->kernel);

    if (result == SELF_TEST_NO_MEMORY) {
        append(selection->text, "out of memory for the self-test");
        return SELECTION_FAILED;
    }
    if (result == SELF_TEST_FAILED)
        return SELECTION_DECLINED;
    append(selection->text, "kernel=%s ghash=%s", row->name, selection->kernel.ghash->name);
    if (method == GHASH_TABLE && row->stitch == NULL)
        append(selection->text, " (not constant-time: the tables leak the hash key)");
    return SELECTION_MADE;
}

static enum selection_outcome select_by_name(struct selection *selection, cpu_features cpu,
                                             const char *name, enum ghash_method method)
{
    const char *problem = "is unknown";

    for (size_t i = 0; i < kernel_table_rows; i++) {
        const struct kernel_row *row = &kernel_table[i];

        if (row->use == ROW_AUTO_ONLY || strcmp(row->name, name) != 0)
            continue;
        problem = "cannot run here";
        if (!row_runs_on(row, cpu))
            continue;

        enum selection_outcome outcome = try_row(selection, row, method);

        if (outcome != SELECTION_DECLINED)
            return outcome;
        return refuse_kernel(selection, cpu, name, "failed its self-test");
    }
    return refuse_kernel(selection, cpu, name, problem);
}

static bool is_candidate(const struct kernel_row *row, cpu_features cpu)
{
    return row->use != ROW_FORCED_ONLY && row_runs_on(row, cpu);
}

/* Returns NULL if fastaes should serve this CPU. */
static const char *reason_to_decline(cpu_features cpu)
{
    for (size_t i = 0; i < kernel_table_rows; i++)
        if (is_candidate(&kernel_table[i], cpu))
            return (cpu & ~kernel_table[i].aes->needs & CPU_AES) != 0
                       ? "no kernel can use this CPU's AES instructions"
                       : NULL;
    return "OpenSSL may use hardware on this architecture that fastaes does not";
}

static enum selection_outcome select_fastest(struct selection *selection, cpu_features cpu,
                                             enum ghash_method method)
{
    const char *reason = reason_to_decline(cpu);
    char failures[SELECTION_TEXT_BYTES] = "";

    if (reason != NULL) {
        append(selection->text, "kernel=none ghash=none (%s)", reason);
        return SELECTION_DECLINED;
    }
    for (size_t i = 0; i < kernel_table_rows; i++) {
        if (!is_candidate(&kernel_table[i], cpu))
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
    for (enum ghash_method method = GHASH_AUTO; method < GHASH_METHODS; method++) {
        if (strcmp(ghash_setting, method_names[method]) != 0)
            continue;
        if (strcmp(kernel_setting, "auto") == 0)
            return select_fastest(selection, cpu, method);
        return select_by_name(selection, cpu, kernel_setting, method);
    }
    return refuse_ghash(selection, ghash_setting, "is unknown");
}
