/*
 * Takes the steps on its command line:
 *   load=NAME    loads a provider
 *   unload       unloads the latest
 *   fetch=QUERY  prints who serves AES-256-GCM
 *   child        makes later fetches in the child library context of the provider `parent`
 *   encrypt      encrypts zeros under zeros with the first cipher fetched, and prints them
 *   race         fetches in many threads at once
 *   info         prints what fastaes says of itself
 *
 * No real FIPS provider is needed: `fips`, `other` and `parent` are built in, and claim to have
 * that cipher.
 */
#include <openssl/core_dispatch.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MOST_LOADS = 8, THREADS = 8 };

static OSSL_PROVIDER *loaded[MOST_LOADS];
static size_t loads;
static EVP_CIPHER *first_fetched;
static OSSL_LIB_CTX *child_library, *library;

#ifdef STRICT_LOCKS
/* Fails where musl would hang: when a thread takes a lock that it holds. */
int real_write_lock(pthread_rwlock_t *lock) __asm__("__real_pthread_rwlock_wrlock");
int strict_write_lock(pthread_rwlock_t *lock) __asm__("__wrap_pthread_rwlock_wrlock");

int strict_write_lock(pthread_rwlock_t *lock)
{
    if (real_write_lock(lock) != 0)
        abort();
    return 0;
}
#endif

static int succeed(void)
{
    return 1;
}

static const OSSL_ALGORITHM *query(void *context ossl_unused, int operation, int *no_cache)
{
    static const OSSL_DISPATCH never_run[] = {
        {OSSL_FUNC_CIPHER_NEWCTX, (void (*)(void))succeed},
        {OSSL_FUNC_CIPHER_FREECTX, (void (*)(void))succeed},
        {OSSL_FUNC_CIPHER_ENCRYPT_INIT, (void (*)(void))succeed},
        {OSSL_FUNC_CIPHER_UPDATE, (void (*)(void))succeed},
        {OSSL_FUNC_CIPHER_FINAL, (void (*)(void))succeed},
        {OSSL_FUNC_CIPHER_GET_PARAMS, (void (*)(void))succeed},
        {0, NULL},
    };
    static const OSSL_ALGORITHM ciphers[] = {{"AES-256-GCM", "fips=yes", never_run, NULL}, {0}};

    *no_cache = 0;
    return operation == OSSL_OP_CIPHER ? ciphers : NULL;
}

static int start(const OSSL_CORE_HANDLE *handle ossl_unused, const OSSL_DISPATCH *in ossl_unused,
                 const OSSL_DISPATCH **out, void **context ossl_unused)
{
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_PROVIDER_QUERY_OPERATION, (void (*)(void))query}, {0, NULL}};

    *out = functions;
    return 1;
}

static int start_parent(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                        const OSSL_DISPATCH **out, void **context)
{
    child_library = OSSL_LIB_CTX_new_child(handle, in);
    return child_library != NULL && start(handle, in, out, context);
}

static int print_info(OSSL_PROVIDER *provider, void *unused ossl_unused)
{
    const char *info = NULL;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr("buildinfo", &info, 0), OSSL_PARAM_END};

    return strcasecmp(OSSL_PROVIDER_get0_name(provider), "fastaes") != 0 ||
           (OSSL_PROVIDER_get_params(provider, request) && puts(info) >= 0);
}

static int fetch(const char *query)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, "AES-256-GCM", query);

    puts(cipher != NULL ? OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)) : "nobody");
    if (first_fetched == NULL)
        first_fetched = cipher;
    else
        EVP_CIPHER_free(cipher);
    return 1;
}

static int encrypt_zeros(void)
{
    static const unsigned char zeros[32];
    unsigned char out[8];
    int bytes = 0;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int succeeded = EVP_EncryptInit_ex2(context, first_fetched, zeros, zeros, NULL) &&
                    EVP_EncryptUpdate(context, out, &bytes, zeros, sizeof out);

    for (int i = 0; succeeded && i < bytes; i++)
        printf("%02x", out[i]);
    EVP_CIPHER_CTX_free(context);
    return succeeded;
}

/* Only a fetch that fails is never cached. */
static void *keep_fetching(void *unused ossl_unused)
{
    for (int i = 0; i < 200; i++)
        EVP_CIPHER_free(EVP_CIPHER_fetch(NULL, "AES-256-GCM", "provider=nobody"));
    return NULL;
}

static int race(void)
{
    pthread_t threads[THREADS];
    int started = 0;

    while (started < THREADS && pthread_create(&threads[started], NULL, keep_fetching, NULL) == 0)
        started++;
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return started == THREADS;
}

static int take_step(const char *step)
{
    const char *argument = step + strcspn(step, "=") + 1;

    if (strncmp(step, "load=", strlen("load=")) == 0)
        return loads < MOST_LOADS && (loaded[loads++] = OSSL_PROVIDER_load(NULL, argument)) != NULL;
    if (strcmp(step, "unload") == 0)
        return loads > 0 && OSSL_PROVIDER_unload(loaded[--loads]);
    if (strncmp(step, "fetch=", strlen("fetch=")) == 0)
        return fetch(argument);
    if (strcmp(step, "child") == 0)
        return (library = child_library) != NULL;
    if (strcmp(step, "encrypt") == 0)
        return encrypt_zeros();
    if (strcmp(step, "race") == 0)
        return race();
    return strcmp(step, "info") == 0 && OSSL_PROVIDER_do_all(NULL, print_info, NULL);
}

int main(int count, char **steps)
{
    int succeeded = OSSL_PROVIDER_add_builtin(NULL, "fips", start) &&
                    OSSL_PROVIDER_add_builtin(NULL, "other", start) &&
                    OSSL_PROVIDER_add_builtin(NULL, "parent", start_parent);

    for (int i = 1; succeeded && i < count; i++)
        succeeded = take_step(steps[i]);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
