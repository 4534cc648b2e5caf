/*
 * A libFuzzer target for the settings. An input is four lines (kernel and ghash in openssl.cnf,
 * then FASTAES_KERNEL and FASTAES_GHASH), followed by bytes that pick a CPU and a question.
 */
#include "host.h"
#include "selecting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : report(#condition))

enum { FILE_KERNEL, FILE_GHASH, VARIABLE_KERNEL, VARIABLE_GHASH, LINES };

struct input {
    const uint8_t *next;
    size_t left;
};

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static OSSL_provider_init_fn *entry;

static _Noreturn void report(const char *condition)
{
    (void)fprintf(stderr, "does not hold: %s\n", condition);
    abort();
}

static uint8_t take_byte(struct input *input)
{
    if (input->left == 0)
        return 0;
    input->left--;
    return *input->next++;
}

/* A copy of exactly the right size, so that ASan sees any read beyond it. NULL at the end. */
static char *take_line(struct input *input)
{
    if (input->left == 0)
        return NULL;

    const uint8_t *end = memchr(input->next, '\n', input->left);
    size_t length = end != NULL ? (size_t)(end - input->next) : input->left;
    char *line = strndup((const char *)input->next, length);

    input->next += length;
    input->left -= length;
    (void)take_byte(input);
    return line;
}

/* Unlike setenv, which keeps every value for ever. Returns what to free once it is unset. */
static char *set_variable(const char *name, const char *value)
{
    char *assignment = NULL;

    REQUIRE(value == NULL ||
            (asprintf(&assignment, "%s=%s", name, value) > 0 && putenv(assignment) == 0));
    return assignment;
}

static bool load(struct host *host, char *const lines[LINES])
{
    char *kernel = set_variable("FASTAES_KERNEL", lines[VARIABLE_KERNEL]);
    char *ghash = set_variable("FASTAES_GHASH", lines[VARIABLE_GHASH]);

    *host = (struct host){.kernel_setting = lines[FILE_KERNEL], .ghash_setting = lines[FILE_GHASH]};

    bool loaded = host_try_start(host, entry);

    REQUIRE(unsetenv("FASTAES_KERNEL") == 0 && unsetenv("FASTAES_GHASH") == 0);
    free(kernel);
    free(ghash);
    return loaded;
}

static const char *in_effect(const char *variable, const char *in_file)
{
    if (variable != NULL && variable[0] != '\0')
        return variable;
    return in_file != NULL && in_file[0] != '\0' ? in_file : "auto";
}

static bool are_valid(const char *kernel, const char *ghash, cpu_features cpu)
{
    if (strcmp(ghash, "auto") != 0 && strcmp(ghash, "masked") != 0)
        return false;
    for (size_t i = 0; i < kernel_table_rows; i++) {
        struct kernel candidate = kernel_from_row(&kernel_table[i], GHASH_AUTO);

        if (kernel_table[i].use != ROW_AUTO_ONLY && strcmp(kernel, candidate.name) == 0 &&
            kernel_runs_on(&candidate, cpu))
            return true;
    }
    return strcmp(kernel, "auto") == 0;
}

static void check_selection(const char *kernel, const char *ghash, cpu_features cpu)
{
    struct selection selection;
    enum selection_outcome outcome = select_for_all_modes(&selection, cpu, kernel, ghash);

    /* Hardware kernels have no use for the tables, and so accept that setting in any build. */
    if (strcmp(ghash, "table") != 0)
        REQUIRE((outcome != SELECTION_FAILED) == are_valid(kernel, ghash, cpu));
    REQUIRE(strlen(selection.text) < SELECTION_TEXT_BYTES - 1);
    if (outcome != SELECTION_MADE)
        return;
    REQUIRE(kernel_runs_on(&selection.kernel, cpu));
    REQUIRE(strcmp(selection.kernel.ghash->name, "table") != 0);
    REQUIRE(strcmp(kernel, "auto") == 0 || strcmp(kernel, selection.kernel.name) == 0);
}

static void ask_question(const struct host *host, struct input *input)
{
    static const char *const keys[] = {"name", "version", "buildinfo", "status", "kernel"};
    OSSL_PARAM question[2] = {{.key = keys[take_byte(input) % (sizeof keys / sizeof *keys)]}};

    question->data_type = take_byte(input) % (OSSL_PARAM_OCTET_PTR + 2);
    question->data_size = take_byte(input);

    bool is_pointer =
        question->data_type == OSSL_PARAM_UTF8_PTR || question->data_type == OSSL_PARAM_OCTET_PTR;
    int errors = host->errors;
    /* The data ends where the allocation does, even if it is empty. */
    uint8_t *space = malloc(1 + (is_pointer ? sizeof(void *) : question->data_size));

    if (take_byte(input) % 2 == 0)
        question->data = space + 1;

    bool answered = host_get_params(host, question);

    REQUIRE(answered == (host->errors == errors));
    free(space);
}

static void check_load(char *const lines[LINES], const char *kernel, const char *ghash,
                       struct input *input)
{
    struct host host;
    bool loaded = load(&host, lines);

    REQUIRE(host.errors == !loaded);
    if (strcmp(ghash, "table") != 0)
        REQUIRE(loaded == are_valid(kernel, ghash, cpu_detect()));
    if (!loaded) {
        REQUIRE(strstr(host.detail, "the choices") != NULL);
        return;
    }
    REQUIRE(strcmp(kernel, "auto") == 0 || strcmp(kernel, host_kernel(&host)->name) == 0);
    ask_question(&host, input);
    host_stop(&host);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    entry = module_entry();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    char *lines[LINES];

    for (size_t i = 0; i < LINES; i++)
        lines[i] = take_line(&input);

    const char *kernel = in_effect(lines[VARIABLE_KERNEL], lines[FILE_KERNEL]);
    const char *ghash = in_effect(lines[VARIABLE_GHASH], lines[FILE_GHASH]);
    cpu_features hidden = take_byte(&input);

    hidden |= (cpu_features)take_byte(&input) << 8;
    check_selection(kernel, ghash, cpu_detect() & ~hidden);
    check_load(lines, kernel, ghash, &input);
    for (size_t i = 0; i < LINES; i++)
        free(lines[i]);
    return 0;
}
