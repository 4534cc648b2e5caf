/*
 * Threads share a context wherever OpenSSL's own AES only reads it, so fastaes must only read it
 * there too. Write-protection finds a store without the need for a race.
 * usage: sharing [SCRIPTS]
 */
#include "call.h"
#include "differential.h"
#include "library.h"
#include "seeded.h"
#include "tap.h"
#include "watch.h"

#include <stdlib.h>
#include <string.h>

static uint64_t scripts;

static bool only_reads(EVP_CIPHER_CTX **context, struct call call)
{
    static struct outcome outcome;

    call_make(&call, context, &outcome);
    if (!outcome.succeeded || outcome.wrote_context)
        call_print(&call);
    return outcome.succeeded && !outcome.wrote_context;
}

/* From the very first call on a new key. The lengths reach each kernel's widest path. */
static bool can_be_shared(const struct library *library, enum mode_id mode, int direction)
{
    static const size_t lengths[] = {16, 48, 1024, 16384};
    static uint8_t noise[CALL_MAX_BYTES];
    uint64_t seed = 0;
    EVP_CIPHER *cipher = library_fetch(library, modes[mode].name, 16);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    struct call pointer = {CALL_GET, .parameter_count = 1,
                           .parameters = {{"updated-iv", OSSL_PARAM_OCTET_PTR, 16, noise, 0}}};

    seeded_fill(&seed, noise, sizeof noise);

    bool holds = EVP_CipherInit_ex2(context, cipher, noise, noise, direction, NULL) &&
                 EVP_CIPHER_CTX_set_padding(context, 0);

    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        size_t stolen = mode == MODE_XTS ? 5 : 0;

        holds = holds &&
                only_reads(&context,
                           (struct call){CALL_UPDATE, .in = noise, lengths[i], OUTPUT_APART}) &&
                only_reads(&context, (struct call){CALL_CIPHER, .in = noise, lengths[i] + stolen,
                                                   OUTPUT_IN_PLACE}) &&
                only_reads(&context, (struct call){CALL_FINAL, .placement = OUTPUT_APART}) &&
                only_reads(&context, pointer) &&
                only_reads(&context, (struct call){.kind = CALL_COPY});
    }

    /* An init does write, which shows that the context is being watched. */
    watch_start();
    holds = EVP_CipherInit_ex2(context, NULL, noise + 1, noise, direction, NULL) && holds;
    holds = watch_stop() && holds;
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
    return holds;
}

static void test_ecb_and_xts(const struct library *library)
{
    for (int direction = 0; direction <= 1; direction++)
        tap_ok(can_be_shared(library, MODE_ECB, direction) &&
                   can_be_shared(library, MODE_XTS, direction),
               "%s, counters %s: ECB and XTS %s without writing to the context", library->label,
               getenv("FASTAES_COUNTERS"), direction ? "encrypt" : "decrypt");
}

static void test_sequences(const struct library *library)
{
    static uint64_t next_seed;
    bool agreed = true;

    differential_open();
    for (uint64_t i = 0; i < scripts && agreed; i++)
        agreed = differential_run_seed(next_seed++);
    tap_ok(agreed && differential_tally().only_read > 0,
           "%s: none of the %zu random calls that OpenSSL makes without writing does so here",
           library->label, differential_tally().only_read);
    differential_close();
}

int main(int argc, char **argv)
{
    watch_install();
    scripts = argc > 1 ? strtoull(argv[1], NULL, 10) : is_light_run() ? 50 : 500;
    setenv("FASTAES_COUNTERS", "on", 1);
    for_each_library(test_ecb_and_xts);
    setenv("FASTAES_COUNTERS", "off", 1);
    with_default_library(test_ecb_and_xts);
    for_each_library(test_ecb_and_xts);
    for_each_library(test_sequences);
    return tap_done();
}
