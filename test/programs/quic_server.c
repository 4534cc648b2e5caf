/*
 * Sends its standard input to one QUIC client, since `openssl s_server` has no QUIC. It needs
 * OpenSSL 3.5, and runs until it is stopped.
 * usage: quic_server PORT CERTIFICATE KEY
 */
#include <openssl/err.h>
#include <openssl/ssl.h>

#if OPENSSL_VERSION_PREREQ(3, 5)

#include <sys/socket.h>
#include <unistd.h>

static void require(int succeeded, const char *step)
{
    if (succeeded > 0)
        return;
    (void)fprintf(stderr, "cannot %s\n", step);
    ERR_print_errors_fp(stderr);
    exit(EXIT_FAILURE);
}

/* QUIC insists on an application protocol. */
static int take_first_protocol(SSL *connection ossl_unused, const unsigned char **chosen,
                               unsigned char *chosen_bytes, const unsigned char *offered,
                               unsigned int offered_bytes ossl_unused, void *argument ossl_unused)
{
    *chosen_bytes = offered[0];
    *chosen = offered + 1;
    return SSL_TLSEXT_ERR_OK;
}

static int bind_loopback(const char *port)
{
    BIO_ADDRINFO *address = NULL;
    int datagrams = socket(AF_INET, SOCK_DGRAM, 0);

    require(datagrams >= 0 && BIO_socket_nbio(datagrams, 1) &&
                BIO_lookup("127.0.0.1", port, BIO_LOOKUP_SERVER, AF_INET, SOCK_DGRAM, &address) &&
                BIO_bind(datagrams, BIO_ADDRINFO_address(address), 0),
            "bind the port");
    BIO_ADDRINFO_free(address);
    return datagrams;
}

static SSL *start_listener(const char *port, const char *certificate, const char *key)
{
    SSL_CTX *context = SSL_CTX_new(OSSL_QUIC_server_method());

    require(context != NULL && SSL_CTX_use_certificate_chain_file(context, certificate) &&
                SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM),
            "load the certificate");
    SSL_CTX_set_alpn_select_cb(context, take_first_protocol, NULL);

    SSL *listener = SSL_new_listener(context, 0);

    require(listener != NULL && SSL_set_fd(listener, bind_loopback(port)) && SSL_listen(listener),
            "listen");
    return listener;
}

int main(int count, char **arguments)
{
    require(count == 4, "run without PORT CERTIFICATE KEY");

    SSL *listener = start_listener(arguments[1], arguments[2], arguments[3]);

    (void)fputs("listening\n", stderr);

    SSL *connection = SSL_accept_connection(listener, 0);
    char chunk[16384];
    size_t bytes;

    require(connection != NULL && SSL_read(connection, chunk, 1), "read a request");
    while ((bytes = fread(chunk, 1, sizeof chunk, stdin)) > 0)
        require(SSL_write(connection, chunk, (int)bytes), "send");
    require(SSL_stream_conclude(connection, 0), "end the stream");
    while (SSL_shutdown(connection) == 0)
        continue;
    pause();
    return EXIT_SUCCESS;
}

#endif
