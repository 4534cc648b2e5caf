/* Memory stays flat over ten million messages and a million contexts, made through libcrypto. */
#include "heap.h"
#include "library.h"
#include "tap.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { KEY_BYTES = 16, TEXT_BYTES = 100, WARM_UP = 1000 };

static EVP_CIPHER *ciphers[2];
static EVP_CIPHER_CTX *lasting;
static uint8_t key[KEY_BYTES], text[TEXT_BYTES];

static long mapped_bytes(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");

    if (file == NULL || fgets(line, sizeof line, file) == NULL)
        tap_bail_out("cannot read /proc/self/statm");
    fclose(file);
    return strtol(line, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static bool seal(EVP_CIPHER_CTX *context)
{
    int length;

    return EVP_EncryptInit_ex2(context, NULL, NULL, text, NULL) &&
           EVP_EncryptUpdate(context, text, &length, text, TEXT_BYTES) &&
           EVP_EncryptFinal_ex(context, NULL, &length);
}

static bool send_message(size_t turn)
{
    (void)turn;
    return seal(lasting);
}

static bool use_context(size_t turn)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool works = turn % 4 == 3 ? EVP_CIPHER_CTX_copy(context, lasting)
                               : EVP_EncryptInit_ex2(context, ciphers[turn % 2], key, NULL, NULL);

    works = works && seal(context);
    EVP_CIPHER_CTX_free(context);
    return works;
}

static bool stays_flat(bool (*step)(size_t), size_t turns)
{
    size_t live_bytes = 0;
    long mapped = 0;

    for (size_t turn = 0; turn < WARM_UP + turns; turn++) {
        if (turn == WARM_UP) {
            mapped = mapped_bytes();
            live_bytes = heap.live_bytes;
        }
        if (!step(turn))
            tap_bail_out("a call failed");
    }
    return heap.live_bytes == live_bytes && mapped_bytes() <= mapped;
}

int main(void)
{
    struct library library = library_open("fastaes");
    size_t contexts = is_light_run() ? 1000 : 1000 * 1000;

    ciphers[0] = library_fetch(&library, "GCM", KEY_BYTES);
    ciphers[1] = library_fetch(&library, "CTR", KEY_BYTES);
    lasting = EVP_CIPHER_CTX_new();
    if (!EVP_EncryptInit_ex2(lasting, ciphers[0], key, NULL, NULL))
        tap_bail_out("cannot make a context");
    tap_ok(stays_flat(send_message, 10 * contexts), "%zu messages take no memory", 10 * contexts);
    tap_ok(stays_flat(use_context, contexts), "%zu contexts give all theirs back", contexts);
    EVP_CIPHER_CTX_free(lasting);
    EVP_CIPHER_free(ciphers[0]);
    EVP_CIPHER_free(ciphers[1]);
    library_close(&library);
    return tap_done();
}
