#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const side_names[SIDES] = {"fastaes", "default"};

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
    const struct contender *fastaes = trial->contenders[FASTAES];

    printf("\n%s, kernel=%s ghash=%s\n", trial->cipher->name, fastaes->kernel, fastaes->ghash);
    printf("%17s %20s %20s\n", "", "----- fastaes -----", "----- default -----");
    printf("%-9s %7s %8s %11s %8s %11s %7s\n", "operation", "bytes", "MB/s", "cycles/byte", "MB/s",
           "cycles/byte", "lead");
}

static void print_row(const struct trial *trial)
{
    double bytes = trial_mean_bytes(trial);

    printf("%-9s %7s", operation_names[trial->operation],
           trial->size != 0 ? size_label(trial) : "");
    for (enum side side = FASTAES; side < SIDES; side++) {
        const struct cost *cost = &trial->costs[side];

        if (trial->size != 0)
            printf(" %8.0f %11.3f", bytes / cost->seconds / 1e6, cost->cycles / bytes);
        else
            printf(" %13.0f cycles", cost->cycles);
    }
    printf(" %6.2fx\n", lead(trial));
}

void report_table(const struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct trial *trial = &plan->trials[i];

        if (i == 0 || trial->cipher != trial[-1].cipher ||
            trial->contenders[FASTAES] != trial[-1].contenders[FASTAES])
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

static void print_json_trial(const struct trial *trial)
{
    double bytes = trial_mean_bytes(trial);

    printf("  {");
    print_json_text("cipher", trial->cipher->name);
    print_json_text("operation", operation_names[trial->operation]);
    print_json_text("kernel", trial->contenders[FASTAES]->kernel);
    print_json_text("ghash", trial->contenders[FASTAES]->ghash);
    print_json_text("size", size_label(trial));
    printf("\"bytes\": %.10g, \"lead\": %.3f", bytes, lead(trial));
    for (enum side side = FASTAES; side < SIDES; side++) {
        const struct cost *cost = &trial->costs[side];

        printf(", \"%s\": {\"nanoseconds\": %.1f, \"cycles\": %.1f", side_names[side],
               cost->seconds * 1e9, cost->cycles);
        if (trial->size != 0)
            printf(", \"cycles_per_byte\": %.4f, \"bytes_per_second\": %.0f", cost->cycles / bytes,
                   bytes / cost->seconds);
        printf("}");
    }
    printf("}");
}

void report_json(const struct plan *plan)
{
    const struct conditions *conditions = &plan->conditions;

    printf("{");
    print_json_text("cpu", cpu_name());
    print_json_text("openssl", libcrypto.OpenSSL_version(OPENSSL_VERSION_STRING));
    printf("\"contexts\": %zu, \"offset\": %zu, \"in_place\": %s, \"results\": [\n",
           conditions->contexts, conditions->offset, conditions->in_place ? "true" : "false");
    for (size_t i = 0; i < plan->count; i++) {
        print_json_trial(&plan->trials[i]);
        printf(i + 1 < plan->count ? ",\n" : "\n");
    }
    printf("]}\n");
}
