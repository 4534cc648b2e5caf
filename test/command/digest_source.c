/* Prints the provider of each digest that is named. */
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        EVP_MD *digest = EVP_MD_fetch(NULL, argv[i], NULL);

        printf("%s%s", i > 1 ? " " : "",
               digest != NULL ? OSSL_PROVIDER_get0_name(EVP_MD_get0_provider(digest)) : "none");
        EVP_MD_free(digest);
    }
    return 0;
}
