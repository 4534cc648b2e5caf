/* Random bytes from the operating system. */
#ifndef FASTAES_RANDOM_H
#define FASTAES_RANDOM_H

#include "provider.h"

/* Queues an error when it fails. */
bool random_fill(const struct provider *provider, uint8_t *out, size_t bytes);

#endif
