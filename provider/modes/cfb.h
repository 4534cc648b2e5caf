/* CFB (NIST SP 800-38A), with segments of a whole block. */
#ifndef FASTAES_MODES_CFB_H
#define FASTAES_MODES_CFB_H

#include "chain.h"

/* In mid-block, the chain holds the block's ciphertext so far, and then its unused keystream. */
chain_crypt_fn cfb_crypt;

#endif
