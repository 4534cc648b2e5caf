/*
 * Asks, before anything else, for a random generator whose cipher no provider has. Where that query
 * counts, there are no random numbers.
 */
#include <openssl/rand.h>
#include <stdio.h>

int main(void)
{
    unsigned char byte;

    if (!RAND_set_DRBG_type(NULL, "CTR-DRBG", "provider=absent", "AES-256-CTR", NULL))
        return 1;
    OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL);
    (void)fputs(RAND_bytes(&byte, 1) > 0 ? "overwritten" : "counts", stdout);
    return 0;
}
