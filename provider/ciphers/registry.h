/* The list of all modes, and the ciphers that a provider offers of them. */
#ifndef FASTAES_CIPHERS_REGISTRY_H
#define FASTAES_CIPHERS_REGISTRY_H

#include "ciphers/each_mode.h" /* from meson.build */
#include "evp/algorithm.h"

/* A new mode never joins these, so that an upgrade moves no cipher by itself. */
#define DEFAULT_MODES "gcm,ctr"

#define DECLARE_MODE(symbol) extern const struct mode_ciphers symbol;
#define NUMBER_MODE(symbol) symbol##_number,

EACH_MODE(DECLARE_MODE)
enum { EACH_MODE(NUMBER_MODE) MODE_COUNT };

/* A mode has three key sizes at most, and key wrap has them in three more forms. */
enum { MOST_CIPHERS = 3 * (MODE_COUNT + 3) };

/* Bit i stands for the i-th of EACH_MODE. */
typedef uint32_t mode_set;

struct offer {
    mode_set named, automatic; /* by the setting, and by "auto" in it */
    OSSL_ALGORITHM algorithms[MOST_CIPHERS + 1];
    operation_set operations; /* that these ask of a kernel */
    char names[MODE_COUNT * MODE_NAME_BYTES], all_names[MODE_COUNT * MODE_NAME_BYTES];
};

/* `setting` lists modes, "all" or "auto", in any case, with commas or spaces. Fails if not. */
bool offer_make(struct offer *offer, const struct provider *provider, const char *setting);

/* Takes out of "auto" the modes in which this kernel clearly loses to OpenSSL. */
void offer_suit_kernel(struct offer *offer, const struct kernel *kernel);

#endif
