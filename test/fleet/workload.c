/*
 * Does a known amount of cipher work in two processes of two threads each, and prints a digest of
 * the output. Each thread sets one key, and encrypts 1000 messages of 1500 bytes with it.
 *
 * usage: workload CIPHER [hold]
 * With `hold`, the first process then waits to be inspected. The other has exited.
 */
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGES = 1000, BYTES = 1500 };

static const unsigned char key[64] = "a key that must never be recorded anywhere";
static const unsigned char text[BYTES] = "data that must never be recorded anywhere";
static EVP_CIPHER *cipher;

static void check(int succeeded)
{
    if (!succeeded)
        exit(1);
}

static void *encrypt_messages(void *sum)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    unsigned char out[BYTES + 32];
    unsigned char iv[16] = {0};
    int written;

    check(EVP_EncryptInit_ex2(context, cipher, key, NULL, NULL));
    for (int i = 0; i < MESSAGES; i++) {
        iv[0] = (unsigned char)i;
        check(EVP_CipherInit_ex(context, NULL, NULL, NULL, iv, 1));
        if (EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_AEAD_CIPHER)
            check(EVP_EncryptUpdate(context, NULL, &written, text, 13));
        check(EVP_CipherUpdate(context, out, &written, text, BYTES));
        check(EVP_EncryptFinal(context, out + written, &written));
        *(unsigned *)sum = *(unsigned *)sum * 31 + out[i];
    }

    /* A copy has done none of this work. */
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();

    check(EVP_CIPHER_CTX_copy(copy, context));
    EVP_CIPHER_CTX_free(copy);
    EVP_CIPHER_CTX_free(context);
    return NULL;
}

int main(int argc, char **argv)
{
    unsigned sums[2] = {0};
    unsigned char noise[4096];
    pthread_t thread;
    int status;

    check(argc > 1 && RAND_bytes(noise, sizeof noise) > 0);
    cipher = EVP_CIPHER_fetch(NULL, argv[1], NULL);
    check(cipher != NULL);

    pid_t child = fork();

    check(pthread_create(&thread, NULL, encrypt_messages, &sums[1]) == 0);
    encrypt_messages(&sums[0]);
    check(pthread_join(thread, NULL) == 0);
    if (child == 0)
        _exit(0);
    check(wait(&status) == child && status == 0);
    printf("done %08x %08x\n", sums[0], sums[1]);
    fflush(stdout);
    if (argc > 2)
        pause();
    return 0;
}
