/*
 * Preloaded into cryptsetup. That makes a library context of its own and gives it no config, so
 * it cannot use fastaes unless SHIM_READS_CONFIG is set. Once the work is done, the shim says so
 * and waits for the end of its input, so that the process can be inspected.
 */
#include <dlfcn.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>

OSSL_LIB_CTX *OSSL_LIB_CTX_new(void)
{
    OSSL_LIB_CTX *context = ((__typeof__(OSSL_LIB_CTX_new) *)dlsym(RTLD_NEXT, __func__))();

    if (getenv("SHIM_READS_CONFIG") != NULL &&
        !OSSL_LIB_CTX_load_config(context, getenv("OPENSSL_CONF")))
        abort();
    return context;
}

int crypt_reencrypt_run(void *device, void (*progress)(void), void *argument)
{
    int result =
        ((__typeof__(crypt_reencrypt_run) *)dlsym(RTLD_NEXT, __func__))(device, progress, argument);

    (void)fputs("finished\n", stderr);
    while (getchar() != EOF)
        continue;
    return result;
}
