/* Keeps the random generator of OpenSSL 3.5 and later from shutting fastaes out of later fetches.
 */
#ifndef FASTAES_FETCH_CACHE_H
#define FASTAES_FETCH_CACHE_H

#include "provider.h"

/* Call once, at loading. If the host's functions cannot be found, only a speed-up is lost. */
void fetch_cache_find_host(struct provider *provider);

/* Call at every query for random generators: after a flag, another thread could get ahead. */
void fetch_cache_prime(const struct provider *provider);

#endif
