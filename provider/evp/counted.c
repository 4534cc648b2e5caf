#include "counted.h"

void *counted_new(const struct provider *provider, const struct descriptor *mode, size_t key_bytes,
                  const char *mode_name)
{
    struct descriptor with_meter = *mode;

    with_meter.context_size += sizeof(struct usage_meter);

    void *context = cipher_new(provider, &with_meter, key_bytes);

    if (context != NULL)
        usage_start_meter(meter_of(mode, context), provider->usage_page, mode_name);
    return context;
}

/* The bytes so far are left for the original to report. */
void *counted_duplicate(const struct descriptor *mode, void *context)
{
    void *copy = cipher_duplicate(context);

    if (copy != NULL)
        meter_of(mode, copy)->batch = meter_of(mode, copy)->room = 0;
    return copy;
}

void counted_free(const struct descriptor *mode, void *context)
{
    if (context != NULL)
        usage_report(meter_of(mode, context), 0);
    cipher_free(context);
}

void counted_switch_on(OSSL_ALGORITHM *algorithms)
{
    for (; algorithms->algorithm_names != NULL; algorithms++)
        algorithms->implementation -= COUNTED_FUNCTION_COUNT;
}
