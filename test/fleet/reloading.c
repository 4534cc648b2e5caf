/*
 * Threads load and unload the provider at once. Prints how many shared pages the process has with
 * two providers loaded, and how many are left at the end.
 */
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 25 };

static int shared_pages(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[4096];
    int count = 0;

    while (maps != NULL && fgets(line, sizeof line, maps) != NULL)
        count += strstr(line, " rw-s ") != NULL;
    if (maps != NULL)
        fclose(maps);
    return count;
}

struct load {
    OSSL_LIB_CTX *library;
    OSSL_PROVIDER *provider;
};

static struct load load_and_use(void)
{
    static const unsigned char zeros[16];
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(library, "fastaes");
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, "AES-128-CTR", "provider=fastaes");
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    if (cipher == NULL || !EVP_EncryptInit_ex2(context, cipher, zeros, zeros, NULL))
        exit(1);
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
    return (struct load){library, provider};
}

static void unload(struct load load)
{
    OSSL_PROVIDER_unload(load.provider);
    OSSL_LIB_CTX_free(load.library);
}

static void *churn(void *unused)
{
    for (int round = 0; round < ROUNDS; round++)
        unload(load_and_use());
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    struct load first = load_and_use();
    struct load second = load_and_use();

    printf("%d ", shared_pages());
    unload(first);
    unload(second);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%d\n", shared_pages());
    return 0;
}
