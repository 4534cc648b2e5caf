/*
 * Built with -DPLUGIN, a library that encrypts so many bytes with the libcrypto that it links.
 * Otherwise a program with no libcrypto, which loads such libraries privately and calls each twice.
 */
#include <stdio.h>

#ifdef PLUGIN
#include <openssl/evp.h>

int encrypt_zeros(void);

int encrypt_zeros(void)
{
    static const unsigned char zeros[PLUGIN];
    unsigned char out[PLUGIN];
    int written;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int works = EVP_EncryptInit_ex(context, EVP_aes_128_ctr(), NULL, zeros, zeros) &&
                EVP_EncryptUpdate(context, out, &written, zeros, PLUGIN);

    EVP_CIPHER_CTX_free(context);
    printf("%.11s: %d\n", OpenSSL_version(OPENSSL_VERSION), works ? out[0] : -1);
    return works;
}
#else
#include <dlfcn.h>

int main(int argc, char **argv)
{
    for (int round = 0; round < 2; round++)
        for (int i = 1; i < argc; i++) {
            void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
            int (*encrypt_zeros)(void) = plugin != NULL ? dlsym(plugin, "encrypt_zeros") : NULL;

            if (encrypt_zeros == NULL || !encrypt_zeros())
                return 1;
        }
    return 0;
}
#endif
