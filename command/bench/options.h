/* The command line. */
#ifndef FASTAES_BENCH_OPTIONS_H
#define FASTAES_BENCH_OPTIONS_H

#include "plan.h"

/* A list that was not given is empty. */
struct options {
    const char *module;
    const char *libcrypto;
    struct list ciphers, modes, named_rows, kernels, ghashes, operations, sizes;
    struct conditions conditions;
    double seconds;
    bool papers;
    bool heap, counters;
    bool json;
};

/* Ends the program after --help, or if the command line is wrong. */
void options_parse(struct options *options, int argc, char **argv);

/* Was a cipher, a mode, an operation or a size given? */
bool options_choose_rows(const struct options *options);

/* A count with an optional k or m, which stand for powers of 1024. */
size_t options_number(const char *what, const char *text, size_t least, size_t most);

#endif
