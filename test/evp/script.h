/* Reads any string of bytes as EVP calls: mostly sensible ones, and now and then a wrong one. */
#ifndef FASTAES_TEST_SCRIPT_H
#define FASTAES_TEST_SCRIPT_H

#include "call.h"
#include "modes.h"

struct script {
    const uint8_t *next, *end;
};

/* A number below `limit`, which is at most 65536. A finished script gives zeros. */
size_t script_choose(struct script *script, size_t limit);

size_t script_length(struct script *script);

/* At least CALL_MAX_BYTES of noise. */
const uint8_t *script_noise(struct script *script);

struct call script_call(struct script *script, enum mode_id mode);

#endif
