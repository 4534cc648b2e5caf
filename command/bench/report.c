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

static const char *size_label(const struct trial *trial)
{
    static char label[24];

    if (trial->size == IMIX)
        return "imix";
    (void)snprintf(label, sizeof label, "%zu", trial->size);
    return label;
}

static double lead(const struct trial *trial)
{
    return trial->costs[DEFAULT].seconds / trial->costs[FASTAES].seconds;
}

void report_heading(const struct plan *plan)
{
    const struct conditions *conditions = &plan->conditions;

    printf("%s, %s\n", cpu_name(), libcrypto.OpenSSL_version(OPENSSL_VERSION));
    if (conditions->contexts > 1 || conditions->offset != 0 || conditions->in_place)
        printf("Contexts in turn: %zu. Offset: %zu. In place: %s.\n", conditions->contexts,
               conditions->offset, conditions->in_place ? "yes" : "no");
}

static void print_table_head(const struct trial *trial)
{
    printf("\n%s, kernel=%s ghash=%s\n", trial->cipher->name, trial->contender->kernel,
           trial->contender->ghash);
    printf("%21s %20s %20s\n", "", "----- fastaes -----", "----- default -----");
    printf("%-13s %7s %8s %11s %8s %11s %7s\n", "operation", "bytes", "MB/s", "cycles/byte", "MB/s",
           "cycles/byte", "lead");
}

static void print_row(const struct trial *trial)
{
    double bytes = trial_mean_bytes(trial);

    printf("%-13s %7s", trial->operation->name, trial->size != 0 ? size_label(trial) : "");
    for (enum side side = FASTAES; side < trial_sides(trial); side++) {
        const struct cost *cost = &trial->costs[side];

        if (trial->size != 0)
            printf(" %8.0f %11.3f", bytes / cost->seconds / 1e6, cost->cycles / bytes);
        else
            printf(" %13.0f cycles", cost->cycles);
    }
    if (trial->peer != NULL)
        printf(" %6.2fx\n", lead(trial));
    else
        printf(" %20s\n", "not in this OpenSSL");
}

void report_table(const struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct trial *trial = &plan->trials[i];

        if (i == 0 || trial->cipher != trial[-1].cipher)
            print_table_head(trial);
        print_row(trial);
    }
}

static void print_json_text(const char *name, const char *text)
{
    printf("\"%s\": \"", name);
    for (; *text != '\0'; text++)
        printf(*text < ' ' || strchr("\"\\", *text) != NULL ? "\\u%04x" : "%c", (uint8_t)*text);
    printf("\", ");
}

static void print_json_cost(const char *name, const struct cost *cost, double bytes)
{
    printf(", \"%s\": {\"nanoseconds\": %.1f, \"cycles\": %.1f", name, cost->seconds * 1e9,
           cost->cycles);
    if (bytes > 0)
        printf(", \"cycles_per_byte\": %.4f, \"bytes_per_second\": %.0f", cost->cycles / bytes,
               bytes / cost->seconds);
    printf("}");
}

static void print_json_trial(const struct trial *trial)
{
    double bytes = trial_mean_bytes(trial);

    printf("  {");
    print_json_text("cipher", trial->cipher->name);
    print_json_text("mode", trial->cipher->mode);
    print_json_text("operation", trial->operation->name);
    print_json_text("kernel", trial->contender->kernel);
    print_json_text("ghash", trial->contender->ghash);
    print_json_text("size", size_label(trial));
    printf("\"bytes\": %.10g", bytes);
    print_json_cost(trial->contender->is_baseline ? "baseline" : "fastaes", &trial->costs[FASTAES],
                    bytes);
    if (trial->peer != NULL) {
        print_json_cost("default", &trial->costs[DEFAULT], bytes);
        printf(", \"lead\": %.3f}", lead(trial));
    } else {
        printf(", \"default\": null, \"lead\": null}");
    }
}

static void print_json_list(const char *name, const struct plan *plan, bool of_baselines)
{
    const char *separator = "\n";

    printf(", \"%s\": [", name);
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->trials[i].contender->is_baseline != of_baselines)
            continue;
        printf("%s", separator);
        print_json_trial(&plan->trials[i]);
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
    print_json_list("results", plan, false);
    print_json_list("baselines", plan, true);
    printf("}\n");
}
