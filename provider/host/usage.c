#include "usage.h"

#include "system.h"

#include <string.h>

/* A page's address has this much room for a count in its low bits. */
enum { MAX_HOLDERS = 4095 };

/* A context holds back at most an eighth of its bytes, and at most this many. */
enum { MAX_BATCH_BYTES = 256 * 1024, BATCH_FRACTION = 8 };

struct usage_record fastaes_usage_record = {.version = USAGE_RECORD_VERSION,
                                            .module_version = FASTAES_VERSION};

static struct usage_page unseen_page;

static struct usage_page *page_of(uint64_t shared)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): one word must hold the address and the count */
    return (struct usage_page *)(uintptr_t)(shared & ~(uint64_t)MAX_HOLDERS);
}

/*
 * The first provider of a process maps the page and the last unmaps it, so that loading and
 * unloading the module leaks nothing. Threads may do both at once, and the module keeps no lock.
 */
static struct usage_page *hold_shared_page(void)
{
    _Atomic uint64_t *shared = &fastaes_usage_record.shared;

    for (;;) {
        uint64_t old = atomic_load(shared);
        struct usage_page *page = old != 0 ? page_of(old) : system_map_shared(sizeof *page);
        uint64_t holders = old & MAX_HOLDERS;

        if (page == NULL || holders == MAX_HOLDERS)
            return &unseen_page;
        if (atomic_compare_exchange_strong(shared, &old, (uintptr_t)page + holders + 1))
            return page;
        if (holders == 0)
            system_unmap(page, sizeof *page);
    }
}

struct usage_page *usage_hold_page(bool is_counting)
{
    struct usage_page *page = hold_shared_page();

    if (is_counting)
        atomic_store(&page->is_counting, 1);
    return page;
}

void usage_release_page(struct usage_page *page)
{
    if (page == &unseen_page)
        return;

    _Atomic uint64_t *shared = &fastaes_usage_record.shared;
    uint64_t old = atomic_load(shared);
    bool is_last;

    do
        is_last = (old & MAX_HOLDERS) == 1;
    while (!atomic_compare_exchange_strong(shared, &old, is_last ? 0 : old - 1));
    if (is_last)
        system_unmap(page, sizeof *page);
}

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

/* A mode takes the first free place, and the reader learns its name from there. */
static struct usage_counters *find_counters(struct usage_page *page, const char *mode)
{
    uint64_t name = 0;

    memcpy(&name, mode, strnlen(mode, sizeof name));
    for (size_t i = 0; i < USAGE_MODES; i++) {
        struct usage_counters *counters = &page->modes[i];
        uint64_t owner = atomic_load_explicit(&counters->mode, memory_order_relaxed);

        if ((owner == 0 && atomic_compare_exchange_strong(&counters->mode, &owner, name)) ||
            owner == name)
            return counters;
    }
    return unseen_page.modes;
}

void usage_start_meter(struct usage_meter *meter, struct usage_page *page, const char *mode)
{
    *meter = (struct usage_meter){.counters = find_counters(page, mode)};
}

void usage_report(struct usage_meter *meter, size_t bytes)
{
    uint64_t total = (uint64_t)(meter->batch - meter->room) + bytes;
    uint64_t batch = meter->batch + total / BATCH_FRACTION;

    if (total != 0)
        atomic_fetch_add_explicit(&meter->counters->bytes, total, memory_order_relaxed);
    meter->batch = batch < MAX_BATCH_BYTES ? (uint32_t)batch : MAX_BATCH_BYTES;
    meter->room = meter->batch;
}
