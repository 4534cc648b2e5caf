#include "counted.h"

void *counted_new(const struct provider *provider, const struct descriptor *mode, size_t key_bytes,
                  const char *mode_name)
{
    struct descriptor with_meter = *mode;

    with_meter.context_size += sizeof(struct usage_meter);

    void *context = cipher_new(provider, &with_meter, key_bytes);

    if (context != NULL)
        usage_start_meter(meter_of(context), provider->usage_page, mode_name);
    return context;
}

/* The bytes so far are left for the original to report. */
void *counted_duplicate(void *context)
{
    void *copy = cipher_duplicate(context);

    if (copy != NULL)
        meter_of(copy)->unreported = 0;
    return copy;
}

void counted_free(void *context)
{
    if (context != NULL && meter_of(context)->unreported != 0)
        usage_report(meter_of(context), 0);
    cipher_free(context);
}

void counted_switch_on(OSSL_ALGORITHM *algorithms)
{
    for (; algorithms->algorithm_names != NULL; algorithms++)
        algorithms->implementation -= COUNTED_FUNCTION_COUNT;
}
