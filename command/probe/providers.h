/* What the loaded providers offer, and which of them a program gets. */
#ifndef FASTAES_PROBE_PROVIDERS_H
#define FASTAES_PROBE_PROVIDERS_H

#include <openssl/provider.h>

/*
 * Answers in three groups:
 *   =providers   each provider, with its build info
 *   =served      each algorithm of any provider, as "KIND NAME", with the provider that wins it
 *   =offered     each cipher, with a provider that offers it
 */
void report_providers(void);

/* Answers with one provider's build info and ciphers as above, and with the lists of fastaes. */
void report_module(OSSL_PROVIDER *provider);

#endif
