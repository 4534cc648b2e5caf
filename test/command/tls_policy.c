/* Prints what a TLS program on OpenSSL 1.1.1 makes of the config. */
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdio.h>

int main(void)
{
    OPENSSL_init_ssl(OPENSSL_INIT_LOAD_CONFIG, NULL);

    SSL_CTX *context = SSL_CTX_new(TLS_client_method());

    printf("%d suites, %s\n", sk_SSL_CIPHER_num(SSL_CTX_get_ciphers(context)),
           ERR_peek_error() != 0 ? "an error queued" : "no error");
    SSL_CTX_free(context);
    return 0;
}
