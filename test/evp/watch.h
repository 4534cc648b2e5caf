/* Tells whether a call writes to a provider's context, even the bytes that were there already. */
#ifndef FASTAES_TEST_WATCH_H
#define FASTAES_TEST_WATCH_H

#include <stdbool.h>

/* Takes over OpenSSL's allocator, so it comes first in main. Without it, nothing is seen. */
void watch_install(void);

/* Write-protects all that the ciphers have allocated. */
void watch_start(void);

/* Returns whether any of it was written to. */
bool watch_stop(void);

#endif
