/* A provider alone in a library context of its own, so that nothing can stand in for it. */
#ifndef FASTAES_TEST_LIBRARY_H
#define FASTAES_TEST_LIBRARY_H

#include "each_kernel.h"
#include "modes.h"

#include <openssl/evp.h>

struct library {
    OSSL_LIB_CTX *context;
    OSSL_PROVIDER *provider;
    const struct kernel *kernel; /* set by for_each_library */
    const char *label;
};

/* Both bail out on failure. `key_bytes` is that of one AES key. fastaes is found through
 * OPENSSL_MODULES. */
struct library library_open(const char *provider_name);
EVP_CIPHER *library_fetch(const struct library *library, const char *mode, size_t key_bytes);

void library_close(struct library *library);

/* "name", "version" or "buildinfo". */
const char *library_text(const struct library *library, const char *key);

/* Loads fastaes with each kernel that can be forced on this CPU, and with all modes. */
void for_each_library(void (*visit)(const struct library *));

/* Shows that a test expects nothing but what OpenSSL itself does. `kernel` is NULL. */
void with_default_library(void (*visit)(const struct library *));

/* The running libcrypto's release: 300 for 3.0, 306 for 3.6. */
unsigned int openssl_release(void);

/* Such as Ubuntu 22.04's 3.0.2. It cannot copy GCM, crashes with no key, and omits some errors. */
bool is_early_3_0(void);

bool default_has_mode(enum mode_id mode);

/* These are found by trying, since patch releases differ. */
bool default_takes_any_num(void);      /* in CTR */
bool default_keeps_a_resized_iv(void); /* in GCM and OCB */

#endif
