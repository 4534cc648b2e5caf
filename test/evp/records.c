/* libssl's CBC suites and session tickets, between one end with fastaes and one without. */
#include "preferring.h"

#include "seeded.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <string.h>

enum { CLIENT, SERVER, ENDS };
enum { LONGEST_TEXT = 1000, MOST_FLIGHTS = 10 };

/*
 * MAC-then-encrypt with SHA-1 or SHA-256 in TLS goes to OpenSSL's own stitched ciphers on most
 * CPUs, so the rows that reach our MAC handling use SHA-384 or DTLS.
 */
static const struct suite {
    const char *label, *ciphers;
    int version;
    bool macs_first;
} suites[] = {
    {"TLS 1.0, encrypt-then-MAC", "PSK-AES128-CBC-SHA", TLS1_VERSION, false},
    {"TLS 1.2, encrypt-then-MAC", "PSK-AES256-CBC-SHA", TLS1_2_VERSION, false},
    {"TLS 1.2, MAC-then-encrypt", "PSK-AES256-CBC-SHA384", TLS1_2_VERSION, true},
    {"DTLS 1.0, MAC-then-encrypt", "PSK-AES128-CBC-SHA", DTLS1_VERSION, true},
    {"DTLS 1.2, MAC-then-encrypt", "PSK-AES128-CBC-SHA256", DTLS1_2_VERSION, true},
};

static uint8_t text[LONGEST_TEXT], ticket_keys[80];

static bool is_dtls(const struct suite *suite)
{
    return suite->version >> 8 == DTLS1_VERSION_MAJOR;
}

static unsigned int server_key(SSL *ssl, const char *identity, uint8_t *key, unsigned int room)
{
    (void)ssl, (void)identity, (void)room;
    memcpy(key, text, 32);
    return 32;
}

static unsigned int client_key(SSL *ssl, const char *hint, char *identity,
                               unsigned int identity_room, uint8_t *key, unsigned int room)
{
    (void)hint;
    (void)snprintf(identity, identity_room, "client");
    return server_key(ssl, identity, key, room);
}

/* Each end is new, so a session can be resumed only from its ticket. */
static SSL *new_end(OSSL_LIB_CTX *library, const struct suite *suite)
{
    SSL_CTX *context = SSL_CTX_new_ex(library, NULL, is_dtls(suite) ? DTLS_method() : TLS_method());

    SSL_CTX_set_security_level(context, 0);
    SSL_CTX_set_options(context,
                        SSL_OP_NO_QUERY_MTU | (suite->macs_first ? SSL_OP_NO_ENCRYPT_THEN_MAC : 0));
    SSL_CTX_set_psk_client_callback(context, client_key);
    SSL_CTX_set_psk_server_callback(context, server_key);
    if (!SSL_CTX_set_min_proto_version(context, suite->version) ||
        !SSL_CTX_set_max_proto_version(context, suite->version) ||
        !SSL_CTX_set_cipher_list(context, suite->ciphers) ||
        !SSL_CTX_set_tlsext_ticket_keys(context, ticket_keys, sizeof ticket_keys))
        tap_bail_out("cannot set up %s", suite->label);

    SSL *end = SSL_new(context);

    SSL_CTX_free(context);
    SSL_set_mtu(end, 1400);
    return end;
}

static bool shake_hands(SSL *ends[ENDS])
{
    for (size_t end = 0; end < ENDS; end++) {
        BIO *wire = BIO_new(BIO_s_mem());

        BIO_up_ref(wire);
        SSL_set0_wbio(ends[end], wire);
        SSL_set0_rbio(ends[!end], wire);
    }
    for (size_t flight = 0; flight < MOST_FLIGHTS; flight++) {
        int connected = SSL_connect(ends[CLIENT]), accepted = SSL_accept(ends[SERVER]);

        if (connected == 1 && accepted == 1)
            return true;
    }
    return false;
}

/* The damage lands in the block before the last, and so in the last byte of the padding. */
static bool arrives(SSL *from, SSL *to, int bytes, bool is_damaged)
{
    uint8_t received[LONGEST_TEXT];
    char *sent;

    if (SSL_write(from, text, bytes) != bytes)
        return false;

    long sent_bytes = BIO_get_mem_data(SSL_get_wbio(from), &sent);

    sent[sent_bytes - 17] ^= is_damaged ? 0x40 : 0;
    return SSL_read(to, received, sizeof received) == bytes &&
           memcmp(received, text, (size_t)bytes) == 0;
}

/* With a session, it must be resumed. With none, the new one is kept. */
static bool converses(OSSL_LIB_CTX *client, OSSL_LIB_CTX *server, const struct suite *suite,
                      SSL_SESSION **session)
{
    SSL *ends[ENDS] = {new_end(client, suite), new_end(server, suite)};
    bool works = SSL_set_session(ends[CLIENT], *session) && shake_hands(ends) &&
                 SSL_session_reused(ends[CLIENT]) == (*session != NULL);

    if (*session == NULL && works)
        *session = SSL_SESSION_dup(SSL_get_session(ends[CLIENT]));
    for (int bytes = 1; works && bytes <= LONGEST_TEXT; bytes += bytes < 40 ? 1 : 320)
        works = arrives(ends[CLIENT], ends[SERVER], bytes, false) &&
                arrives(ends[SERVER], ends[CLIENT], bytes, false);
    if (!works)
        ERR_print_errors_fp(stderr);
    works = works && !arrives(ends[CLIENT], ends[SERVER], 100, true);
    ERR_clear_error();
    SSL_free(ends[CLIENT]);
    SSL_free(ends[SERVER]);
    return works;
}

static bool works_both_ways(OSSL_LIB_CTX *first, OSSL_LIB_CTX *second, const struct suite *suite)
{
    SSL_SESSION *session = NULL;
    bool works =
        converses(first, second, suite, &session) && converses(second, first, suite, &session);

    SSL_SESSION_free(session);
    return works;
}

static void test_library(const struct library *library)
{
    struct preferring with = preferring_open();
    struct library without = library_open("default");

    for (const struct suite *suite = suites; suite < suites + sizeof suites / sizeof *suites;
         suite++)
        tap_ok(works_both_ways(with.library.context, without.context, suite) &&
                   works_both_ways(without.context, with.library.context, suite),
               "%s: %s, resumed from the other side's ticket", library->label, suite->label);
    library_close(&without);
    preferring_close(&with);
}

int main(void)
{
    uint64_t seed = 1;

    seeded_fill(&seed, text, sizeof text);
    seeded_fill(&seed, ticket_keys, sizeof ticket_keys);
    for_each_library(test_library);
    return tap_done();
}
