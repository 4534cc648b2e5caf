/* A program that loads the FIPS provider expects validated code, so fastaes stands aside. */
#ifndef FASTAES_FIPS_H
#define FASTAES_FIPS_H

#include "provider.h"

/*
 * Call at each query for ciphers or their keys, and offer none if it returns true. It does so for
 * good, once it has seen a provider named `fips`. Loading one empties OpenSSL's cache of fetches,
 * so that the next fetch makes such a query. It also notes whether `default` is active.
 */
bool fips_takes_over(struct provider *provider);

#endif
