/* CTR (NIST SP 800-38A), with one counter of 128 bits. */
#ifndef FASTAES_MODES_CTR_H
#define FASTAES_MODES_CTR_H

#include "chain.h"

chain_crypt_fn ctr_crypt;

#endif
