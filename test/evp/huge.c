/* Single calls of more than 2^32 bytes, against the default provider. */
#include "direct.h"
#include "seeded.h"
#include "tap.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A buffer is one window of memory mapped over and over. It keeps the last bytes written. */
enum { WINDOW_BYTES = 1 << 20, WINDOWS = 4097, TAG_BYTES = 16 };

#define HUGE_BYTES ((size_t)((UINT64_C(1) << 32) + 12345))

enum job { CTR_TEXT, GCM_AAD, GCM_TEXT, JOBS };

struct result {
    uint8_t window[WINDOW_BYTES], tag[TAG_BYTES];
};

static uint8_t *input, *output;
static struct result expected[JOBS], actual;

static uint8_t *new_huge_buffer(void)
{
    int window = memfd_create("window", 0);
    uint8_t *buffer = mmap(NULL, (size_t)WINDOWS * WINDOW_BYTES, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (window < 0 || buffer == MAP_FAILED || ftruncate(window, WINDOW_BYTES) != 0)
        tap_bail_out("cannot reserve a buffer");
    for (size_t i = 0; i < WINDOWS; i++)
        if (mmap(buffer + i * WINDOW_BYTES, WINDOW_BYTES, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_FIXED | MAP_POPULATE, window, 0) == MAP_FAILED)
            tap_bail_out("cannot map a buffer");
    close(window);
    return buffer;
}

static bool run(const struct library *library, enum job job, struct result *result)
{
    memset(output, 0, WINDOW_BYTES);
    memset(result->tag, 0, TAG_BYTES);
    direct_select(library, job == CTR_TEXT ? "CTR" : "GCM", 16);
    new_context();

    bool works = init_with(ENCRYPTING, input, 16, input + 16, job == CTR_TEXT ? 16 : 12, NULL) &&
                 update(job == GCM_AAD ? NULL : output, input, HUGE_BYTES) &&
                 written == HUGE_BYTES && final() && get_octets("tag", result->tag, TAG_BYTES);

    free_context();
    memcpy(result->window, output, WINDOW_BYTES);
    return works;
}

static void work_out_expected(const struct library *library)
{
    for (enum job job = CTR_TEXT; job < JOBS; job++)
        if (!run(library, job, &expected[job]))
            tap_bail_out("the default provider fails");
}

static void check(const struct library *library, enum job job, const char *name)
{
    tap_ok(run(library, job, &actual) && memcmp(&actual, &expected[job], sizeof actual) == 0,
           "%s: %s", library->label, name);
}

/* Parts that need nothing of the CPU are C: too slow for this, and guarded by -Wconversion. */
static void test_library(const struct library *library)
{
    const struct kernel *kernel = library->kernel;
    static const char unstitched = 0;

    if (kernel->aes->needs != 0 && is_first_sight(kernel->aes))
        check(library, CTR_TEXT, "CTR");
    if (kernel->ghash->needs != 0 && is_first_sight(kernel->ghash))
        check(library, GCM_AAD, "GCM's AAD");
    /* Without a stitch, the parts see only short slices of a text. */
    if (kernel->stitch != NULL || (kernel->aes->needs != 0 && is_first_sight(&unstitched)))
        check(library, GCM_TEXT, "GCM's text");
}

int main(void)
{
    uint64_t seed = 1;

    if (is_light_run() || sizeof(size_t) < sizeof(uint64_t)) {
        tap_skip("calls of 4 GiB need a full run and 64-bit addresses");
        return tap_done();
    }
    input = new_huge_buffer();
    output = new_huge_buffer();
    seeded_fill(&seed, input, WINDOW_BYTES);
    with_default_library(work_out_expected);
    for_each_library(test_library);
    return tap_done();
}
