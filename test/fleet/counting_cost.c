/*
 * Measures what the `counters` setting adds to a message of 1500 bytes. The provider is loaded
 * three times: off, off again as a control, and on. They take turns in short slices, and each
 * round has new contexts, so that no lucky address lasts. This is a measurement, not a test.
 *
 * usage: counting-cost MODULE
 */
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { OFF, CONTROL, ON, SIDES };
enum { BYTES = 1500, ROUNDS = 201, WARM_UP = 2000, SLICES = 8, SLICE_MESSAGES = 350 };

static const unsigned char zeros[BYTES];

static void check(int succeeded)
{
    if (!succeeded) {
        fputs("OpenSSL failed; is MODULE an absolute path?\n", stderr);
        exit(1);
    }
}

static double time_messages(EVP_CIPHER_CTX *context, int count)
{
    static unsigned char out[BYTES];
    struct timespec start, end;
    int written;

    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < count; i++)
        check(EVP_EncryptInit_ex(context, NULL, NULL, NULL, zeros) &&
              EVP_EncryptUpdate(context, out, &written, zeros, BYTES) &&
              EVP_EncryptFinal_ex(context, out, &written));
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

static int compare(const void *one, const void *other)
{
    double a = *(const double *)one;
    double b = *(const double *)other;

    return (a > b) - (a < b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static void run_round(EVP_CIPHER *const ciphers[SIDES], int round, double times[SIDES])
{
    static uint32_t spacers;
    EVP_CIPHER_CTX *contexts[SIDES];
    double slices[SIDES][SLICES];

    for (int turn = 0; turn < SIDES; turn++) {
        int side = (turn + round) % SIDES;

        /* A spacer of changing size gives each side every alignment in turn. */
        check(OPENSSL_malloc(1024 + 16 * (size_t)(spacers++ * 2654435761U >> 28)) != NULL);
        contexts[side] = EVP_CIPHER_CTX_new();
        check(EVP_EncryptInit_ex(contexts[side], ciphers[side], NULL, zeros, NULL));
        time_messages(contexts[side], WARM_UP);
    }
    for (int slice = 0; slice < SLICES; slice++)
        for (int side = 0; side < SIDES; side++)
            slices[side][slice] = time_messages(contexts[side], SLICE_MESSAGES);

    /* The contexts are not freed, or the next round would get the same addresses. */
    for (int side = 0; side < SIDES; side++)
        times[side] = median(slices[side], SLICES) / SLICE_MESSAGES;
}

static void measure(OSSL_LIB_CTX *const libraries[SIDES], const char *name)
{
    static double off[ROUNDS], control[ROUNDS], on[ROUNDS];
    EVP_CIPHER *ciphers[SIDES];

    for (int side = 0; side < SIDES; side++)
        ciphers[side] = EVP_CIPHER_fetch(libraries[side], name, "provider=fastaes");
    for (int round = 0; round < ROUNDS; round++) {
        double times[SIDES];

        run_round(ciphers, round, times);
        off[round] = times[OFF];
        control[round] = 100 * (times[CONTROL] / times[OFF] - 1);
        on[round] = 100 * (times[ON] / times[OFF] - 1);
    }
    printf("%s: %.0f ns a message; counting adds %.2f%% (control: %.2f%%)\n", name,
           median(off, ROUNDS), median(on, ROUNDS), median(control, ROUNDS));
}

int main(int argc, char **argv)
{
    OSSL_LIB_CTX *libraries[SIDES];

    check(argc == 2);
    for (int side = 0; side < SIDES; side++) {
        setenv("FASTAES_COUNTERS", side == ON ? "on" : "off", 1);
        libraries[side] = OSSL_LIB_CTX_new();
        check(OSSL_PROVIDER_load(libraries[side], argv[1]) != NULL);
    }
    measure(libraries, "AES-256-GCM");
    measure(libraries, "AES-128-GCM");
    measure(libraries, "AES-128-CTR");
    return 0;
}
