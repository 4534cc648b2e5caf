/* Bitsliced AES in C, for any CPU. aes_slices.h explains the method. */
#ifndef FASTAES_KERNELS_PORTABLE_AES_H
#define FASTAES_KERNELS_PORTABLE_AES_H

#include "kernel.h"

extern const struct aes_part aes_portable;

#endif
