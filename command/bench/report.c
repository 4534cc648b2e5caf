#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Virtual machines often hide the model's name, so its numbers are given too. */
static const char *cpu_name(void)
{
    static char name[256] = "unknown CPU";
    char line[256];
    char model_name[128];
    char family[16] = "?";
    char model[16] = "?";
    FILE *file = fopen("/proc/cpuinfo", "r");

    if (file == NULL)
        return name;
    while (fgets(line, sizeof line, file) != NULL) {
        (void)sscanf(line, "cpu family : %15s", family);
        (void)sscanf(line, "model : %15s", model);
        if (sscanf(line, "model name : %127[^\n]", model_name) == 1) {
            (void)snprintf(name, sizeof name, "%s (family %s, model %s)", model_name, family,
                           model);
            break;
        }
        if (sscanf(line, "CPU part : %15s", model) == 1) {
            (void)snprintf(name, sizeof name, "Arm part %s", model);
            break;
        }
    }
    (void)fclose(file);
    return name;
}

static const char *size_label(const struct row *row)
{
    static char label[24];

    if (row->size == IMIX)
        return "imix";
    (void)snprintf(label, sizeof label, "%zu", row->size);
    return label;
}

static double lead(const struct plan *plan, const struct row *row)
{
    if (plan->is_of_heap)
        return row->costs[PEER].heap_bytes / row->costs[FASTAES].heap_bytes;
    return row->costs[PEER].seconds / row->costs[FASTAES].seconds;
}

void report_heading(const struct plan *plan)
{
    const struct conditions *conditions = &plan->conditions;

    printf("%s, %s\n", cpu_name(), libcrypto.OpenSSL_version(OPENSSL_VERSION));
    if (conditions->contexts > 1 || conditions->offset != 0 || conditions->in_place)
        printf("Contexts in turn: %zu%s. Offset: %zu. In place: %s.\n", conditions->contexts,
               conditions->is_shuffled ? ", shuffled" : "", conditions->offset,
               conditions->in_place ? "yes" : "no");
}

static void print_table_head(const struct plan *plan, const struct row *row)
{
    char peer[NAME_BYTES];

    printf("\n%s, kernel=%s ghash=%s\n", row->cipher->name, row->provider->kernel,
           row->provider->ghash);
    (void)snprintf(peer, sizeof peer, "----- %s -----", plan->peer_name);
    printf("%22s %20s %20s\n", "", "----- fastaes -----", peer);
    printf("%-14s %7s", "operation", "bytes");
    for (enum side side = FASTAES; side < SIDES; side++)
        printf(" %20s", plan->is_of_heap ? "heap bytes" : "MB/s cycles/byte");
    printf(" %7s\n", "lead");
}

static void print_row(const struct plan *plan, const struct row *row)
{
    double bytes = row_mean_bytes(row);

    printf("%-14s %7s", row->operation->name, row->size != 0 ? size_label(row) : "");
    for (enum side side = FASTAES; side < row_sides(row); side++) {
        const struct cost *cost = &row->costs[side];

        if (plan->is_of_heap)
            printf(" %20.0f", cost->heap_bytes);
        else if (row->size != 0)
            printf(" %8.0f %11.3f", bytes / cost->seconds / 1e6, cost->cycles / bytes);
        else
            printf(" %13.0f cycles", cost->cycles);
    }
    if (row->peer != NULL)
        printf(" %6.2fx\n", lead(plan, row));
    else
        printf(" %20s\n", "not in this OpenSSL");
}

void report_table(const struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct row *row = &plan->rows[i];

        if (i == 0 || row->cipher != row[-1].cipher)
            print_table_head(plan, row);
        print_row(plan, row);
    }
}

static void print_json_text(const char *name, const char *text)
{
    printf("\"%s\": \"", name);
    for (; *text != '\0'; text++)
        printf(*text < ' ' || strchr("\"\\", *text) != NULL ? "\\u%04x" : "%c", (uint8_t)*text);
    printf("\", ");
}

static void print_json_cost(const struct plan *plan, const char *name, const struct cost *cost,
                            double bytes)
{
    if (plan->is_of_heap) {
        printf(", \"%s\": {\"heap_bytes\": %.0f}", name, cost->heap_bytes);
        return;
    }
    printf(", \"%s\": {\"nanoseconds\": %.1f, \"cycles\": %.1f", name, cost->seconds * 1e9,
           cost->cycles);
    if (bytes > 0)
        printf(", \"cycles_per_byte\": %.4f, \"bytes_per_second\": %.0f", cost->cycles / bytes,
               bytes / cost->seconds);
    printf("}");
}

static void print_json_row(const struct plan *plan, const struct row *row)
{
    double bytes = row_mean_bytes(row);

    printf("  {");
    print_json_text("cipher", row->cipher->name);
    print_json_text("mode", row->cipher->mode);
    print_json_text("operation", row->operation->name);
    print_json_text("kernel", row->provider->kernel);
    print_json_text("ghash", row->provider->ghash);
    print_json_text("size", size_label(row));
    printf("\"bytes\": %.10g", bytes);
    print_json_cost(plan, row->provider->is_baseline ? "baseline" : "fastaes", &row->costs[FASTAES],
                    bytes);
    if (row->peer != NULL) {
        print_json_cost(plan, plan->peer_name, &row->costs[PEER], bytes);
        printf(", \"lead\": %.3f}", lead(plan, row));
    } else {
        printf(", \"default\": null, \"lead\": null}");
    }
}

static void print_json_list(const char *name, const struct plan *plan, bool of_baselines)
{
    const char *separator = "\n";

    printf(", \"%s\": [", name);
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->rows[i].provider->is_baseline != of_baselines)
            continue;
        printf("%s", separator);
        print_json_row(plan, &plan->rows[i]);
        separator = ",\n";
    }
    printf("\n]");
}

void report_json(const struct plan *plan)
{
    const struct conditions *conditions = &plan->conditions;

    printf("{");
    print_json_text("cpu", cpu_name());
    print_json_text("openssl", libcrypto.OpenSSL_version(OPENSSL_VERSION_STRING));
    printf("\"contexts\": %zu, \"offset\": %zu, \"in_place\": %s", conditions->contexts,
           conditions->offset, conditions->in_place ? "true" : "false");
    printf(", \"shuffled\": %s", conditions->is_shuffled ? "true" : "false");
    print_json_list("results", plan, false);
    print_json_list("baselines", plan, true);
    printf("}\n");
}
