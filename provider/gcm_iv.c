/* IVs that the provider makes: wholly random, or a fixed part followed by a counting one. */
#include "gcm_cipher.h"

#include "host/random.h"

#include <string.h>

enum { MIN_FIXED_BYTES = 4, COUNTING_BYTES = 8 };

/* As the size of the fixed part, this means that it is the whole IV. */
#define WHOLE_IV SIZE_MAX

/* Leaves the IV as it was if the system has no random bytes to give. */
static bool randomise_from(struct gcm_cipher *gcm, size_t offset)
{
    uint8_t drawn[GCM_MAX_IV_BYTES];

    if (!random_fill(gcm->base.provider, drawn, gcm->iv_bytes - offset))
        return false;
    memcpy(gcm->iv + offset, drawn, gcm->iv_bytes - offset);
    gcm->iv_was_drawn = true;
    return true;
}

bool gcm_iv_draw(struct gcm_cipher *gcm)
{
    return gcm->base.direction == ENCRYPT && gcm->iv_bytes >= GCM_STANDARD_IV_BYTES &&
           randomise_from(gcm, 0);
}

bool gcm_iv_set_fixed_part(struct gcm_cipher *gcm, const uint8_t *fixed, size_t bytes)
{
    if (gcm->iv_bytes < COUNTING_BYTES ||
        (bytes != WHOLE_IV &&
         (bytes < MIN_FIXED_BYTES || bytes > (size_t)gcm->iv_bytes - COUNTING_BYTES)))
        return FAIL(gcm->base.provider, PROV_R_FAILED_TO_GET_PARAMETER,
                    "tlsivfixed must have at least 4 bytes, and leave at least 8 of the IV");
    if (bytes == WHOLE_IV)
        bytes = gcm->iv_bytes;
    else if (gcm->base.direction == ENCRYPT && !randomise_from(gcm, bytes))
        return false;
    memmove(gcm->iv, fixed, bytes);
    gcm->generates_ivs = true;
    gcm->iv_state = IV_PENDING;
    return true;
}

static bool can_generate(const struct gcm_cipher *gcm, size_t ending_bytes)
{
    return gcm->generates_ivs && gcm->base.has_key && gcm->iv_bytes >= COUNTING_BYTES &&
           ending_bytes <= gcm->iv_bytes;
}

bool gcm_iv_generate(struct gcm_cipher *gcm, uint8_t *ending, size_t bytes)
{
    uint8_t *end = gcm->iv + gcm->iv_bytes;

    if (!can_generate(gcm, bytes))
        return false;
    gcm_start_with_stored_iv(gcm);
    memmove(ending, end - bytes, bytes);
    store_be64(end - COUNTING_BYTES, load_be64(end - COUNTING_BYTES) + 1);
    return true;
}

bool gcm_iv_set_invocation_part(struct gcm_cipher *gcm, const uint8_t *ending, size_t bytes)
{
    if (!can_generate(gcm, bytes) || gcm->base.direction != DECRYPT)
        return false;
    memmove(gcm->iv + gcm->iv_bytes - bytes, ending, bytes);
    gcm_start_with_stored_iv(gcm);
    return true;
}
