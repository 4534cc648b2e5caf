#include "usage.h"

#include <string.h>

struct usage_record fastaes_usage_record = {.version = USAGE_RECORD_VERSION};

/* Atomic because threads may load the provider into several library contexts at once. */
static void publish_name(_Atomic char field[USAGE_NAME_BYTES], const char *name)
{
    size_t length = strnlen(name, USAGE_NAME_BYTES - 1);

    for (size_t i = 0; i < USAGE_NAME_BYTES; i++)
        atomic_store_explicit(&field[i], (char)(i < length ? name[i] : 0), memory_order_relaxed);
}

void usage_note_kernel(const struct kernel *kernel)
{
    publish_name(fastaes_usage_record.kernel, kernel->name);
    publish_name(fastaes_usage_record.ghash, kernel->ghash->name);
}
