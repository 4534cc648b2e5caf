/*
 * Threads share a cipher, copy one keyed context, and load and unload the provider, all at once.
 * sanitizers.t runs this under ThreadSanitizer.
 */
#include "library.h"
#include "tap.h"

#include <pthread.h>
#include <string.h>

/* The text is long enough to make every kernel's keys grow. */
enum { KEY_BYTES = 32, TEXT_BYTES = 9000, TAG_BYTES = 16, THREADS = 6, TURNS = 10 };

static const uint8_t key[KEY_BYTES] = {1}, plaintext[TEXT_BYTES];
static uint8_t expected_tag[TAG_BYTES];
static EVP_CIPHER *shared_cipher;
static EVP_CIPHER_CTX *shared_context;
static pthread_barrier_t start_line;

static bool seal(EVP_CIPHER_CTX *context, uint8_t tag[TAG_BYTES])
{
    uint8_t ciphertext[TEXT_BYTES];
    int length;

    return EVP_EncryptInit_ex2(context, NULL, NULL, key, NULL) &&
           EVP_EncryptUpdate(context, ciphertext, &length, plaintext, TEXT_BYTES) &&
           EVP_EncryptFinal_ex(context, NULL, &length) &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, tag) > 0;
}

static bool seals_right(EVP_CIPHER_CTX *context)
{
    uint8_t tag[TAG_BYTES];

    return seal(context, tag) && memcmp(tag, expected_tag, TAG_BYTES) == 0;
}

static bool share_cipher(EVP_CIPHER_CTX *context)
{
    return EVP_EncryptInit_ex2(context, shared_cipher, key, NULL, NULL) && seals_right(context);
}

static bool copy_context(EVP_CIPHER_CTX *context)
{
    return EVP_CIPHER_CTX_copy(context, shared_context) && seals_right(context);
}

static bool load_and_unload(EVP_CIPHER_CTX *context)
{
    struct library own = library_open("fastaes");
    EVP_CIPHER *cipher = library_fetch(&own, "GCM", KEY_BYTES);
    bool works = EVP_EncryptInit_ex2(context, cipher, key, NULL, NULL) && seals_right(context);

    EVP_CIPHER_CTX_reset(context);
    EVP_CIPHER_free(cipher);
    library_close(&own);
    return works;
}

struct worker {
    bool (*task)(EVP_CIPHER_CTX *);
    pthread_t thread;
    bool works;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    pthread_barrier_wait(&start_line);
    for (size_t turn = 0; turn < TURNS; turn++)
        worker->works &= worker->task(context);
    EVP_CIPHER_CTX_free(context);
    return NULL;
}

static bool workers_succeed(void)
{
    static bool (*const tasks[])(EVP_CIPHER_CTX *) = {share_cipher, copy_context, load_and_unload};
    struct worker workers[THREADS];
    bool works = true;

    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.task = tasks[i % 3], .works = true};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            tap_bail_out("cannot start a thread");
    }
    for (size_t i = 0; i < THREADS; i++)
        works &= pthread_join(workers[i].thread, NULL) == 0 && workers[i].works;
    return works;
}

/* Keying the shared context anew leaves its keys for each copy to grow. */
static void check_library(const struct library *library)
{
    shared_cipher = library_fetch(library, "GCM", KEY_BYTES);
    shared_context = EVP_CIPHER_CTX_new();
    tap_ok(EVP_EncryptInit_ex2(shared_context, shared_cipher, key, NULL, NULL) &&
               seal(shared_context, expected_tag) &&
               EVP_EncryptInit_ex2(shared_context, NULL, key, NULL, NULL) && workers_succeed(),
           "%s: %d threads get the same tag", library->label, THREADS);
    EVP_CIPHER_CTX_free(shared_context);
    EVP_CIPHER_free(shared_cipher);
}

int main(void)
{
    pthread_barrier_init(&start_line, NULL, THREADS);
    for_each_library(check_library);
    return tap_done();
}
