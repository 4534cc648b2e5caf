#include "sweeps.h"

#include "each_kernel.h"
#include "seeded.h"
#include "tap.h"

/* The largest steps that any kernel or fall-back takes. */
enum {
    BATCH_BYTES = 512,
    SPAN_BYTES = 2048,   /* between two reductions of the hash */
    CACHED_BYTES = 8192, /* from here on, a public counter's first rounds are cached */
    EPOCH_BLOCKS = 256,  /* for which that cache holds */
    PAST_TWO_BATCHES = 2 * BATCH_BYTES + 80,
    PAST_TWO_SPANS = 2 * SPAN_BYTES + BATCH_BYTES + 80,
    LONG_BYTES = 36 * 1024,
};

static const struct route *route;
static size_t unit; /* every length is a multiple of this */
static struct subject subjects[SAMPLES];
static uint64_t seed;

/* A light run keeps one case in so many, at random. */
static bool is_left_out(size_t one_in)
{
    static uint64_t lottery;

    return is_light_run() && seeded_below(&lottery, one_in) != 0;
}

/* Moves the stretch as little as it takes to fit the sample and the contract. */
static bool passes_on(const struct subject *subject, struct test_case test_case)
{
    struct stretch *stretch = &test_case.stretch;

    stretch->bytes = round_up(stretch->bytes, unit);

    size_t last_start = (SAMPLE_BYTES - stretch->bytes) / BLOCK_BYTES;

    if (stretch->first_block > last_start)
        stretch->first_block = last_start;
    if (route->operation->formula == FORMULA_OCB &&
        stretch->first_block % OCB_STEPS + stretch->bytes / BLOCK_BYTES > OCB_STEPS)
        stretch->first_block -= stretch->first_block % OCB_STEPS;
    return test_case_passes(subject, &test_case);
}

static const struct subject *any_subject(void)
{
    return &subjects[seeded_below(&seed, SAMPLES)];
}

static bool passes(struct test_case test_case)
{
    return is_left_out(29) || passes_on(any_subject(), test_case);
}

/* Each sweep fixes what it is about, and leaves the rest to chance. */
static struct test_case any_case(size_t bytes)
{
    struct test_case test_case = {.stretch.bytes = bytes};

    test_case.stretch.first_block = seeded_below(&seed, CARRY_BLOCK + EPOCH_BLOCKS);
    test_case.overlap = (enum overlap)seeded_below(&seed, OVERLAPS);
    test_case.in_alignment = seeded_below(&seed, ALIGNMENTS);
    test_case.out_alignment = seeded_below(&seed, ALIGNMENTS);
    test_case.lead =
        1 + seeded_below(&seed, test_case.in_alignment % 2 == 0 ? BLOCK_BYTES : MAX_LEAD);
    return test_case;
}

static bool counts_blocks(void)
{
    return unit == 1 && route->operation->owner != OF_GHASH_PART;
}

static bool short_lengths(void)
{
    for (size_t bytes = unit; bytes <= PAST_TWO_BATCHES; bytes += unit)
        for (size_t variant = 0; variant < (size_t)KEY_SIZES * OVERLAPS; variant++) {
            struct test_case test_case = any_case(bytes);

            test_case.overlap = (enum overlap)(variant / KEY_SIZES);
            if (!is_left_out(unit == 1 ? 29 : 3) &&
                !passes_on(&subjects[variant % KEY_SIZES], test_case))
                return false;
        }
    return true;
}

static bool middle_lengths(void)
{
    for (size_t bytes = PAST_TWO_BATCHES; bytes <= PAST_TWO_SPANS; bytes += unit)
        if (!passes(any_case(bytes)))
            return false;
    return true;
}

static bool long_lengths(void)
{
    static const size_t ranges[][2] = {
        {CACHED_BYTES - 20, CACHED_BYTES + 20},
        {CACHED_BYTES, CACHED_BYTES + EPOCH_BLOCKS * BLOCK_BYTES},
        {PAST_TWO_SPANS, LONG_BYTES},
    };
    size_t step = route->operation->aes == AES_CTR32_PUBLIC ? 1 : 13;

    for (size_t low_byte = 0; low_byte < EPOCH_BLOCKS; low_byte += step)
        for (size_t i = 0; i < 3; i++) {
            const size_t *range = ranges[i];
            struct test_case test_case =
                any_case(range[0] + seeded_below(&seed, range[1] - range[0]));

            test_case.stretch.first_block +=
                low_byte - test_case.stretch.first_block % EPOCH_BLOCKS;
            if (!passes(test_case))
                return false;
        }
    return true;
}

/* These reach OCB's last doubling. */
static bool ends_of_the_sample(void)
{
    for (size_t bytes = unit; bytes <= SAMPLE_BYTES; bytes *= 2) {
        struct test_case test_case = any_case(bytes);

        test_case.stretch.first_block = SAMPLE_BLOCKS;
        if (!is_left_out(bytes > SPAN_BYTES ? 29 : 1) && !passes_on(any_subject(), test_case))
            return false;
    }
    return true;
}

static bool alignments(void)
{
    for (size_t in = 0; in < ALIGNMENTS; in++)
        for (size_t out = 0; out <= ALIGNMENTS; out++) {
            struct test_case test_case = any_case(1 + seeded_below(&seed, PAST_TWO_BATCHES));

            test_case.overlap = out < ALIGNMENTS ? APART : IN_PLACE;
            test_case.in_alignment = in;
            test_case.out_alignment = out % ALIGNMENTS;
            if (!passes(test_case))
                return false;
        }
    return true;
}

/* The stretch ends just before the carry, on it, just after it, and well after it. */
static bool carries(void)
{
    static const size_t beyond[] = {0, 1, 17, 40, BATCH_BYTES + 40};

    if (!counts_blocks())
        return true;
    for (size_t distance = 1; distance <= PAST_TWO_BATCHES / BLOCK_BYTES; distance++)
        for (size_t variant = 0; variant < (size_t)SAMPLES * 5; variant++) {
            size_t bytes = distance * BLOCK_BYTES + beyond[variant / SAMPLES];
            struct test_case test_case =
                any_case(bytes > BLOCK_BYTES ? bytes - BLOCK_BYTES : bytes);

            test_case.stretch.first_block = CARRY_BLOCK - distance;
            if (!is_left_out(29) && !passes_on(&subjects[variant % SAMPLES], test_case))
                return false;
        }
    return true;
}

/* Inverts the key, lets it grow while it does ECB the other way, and inverts it again. */
static void turn_around(struct key_box *keys, size_t bytes)
{
    static uint8_t text[SPAN_BYTES];

    key_box_invert(keys);
    aes_run(keys->kernel->aes, keys->aes->is_inverted ? AES_ECB_DECRYPT : AES_ECB_ENCRYPT,
            keys->aes, NULL, text, text, round_up(1 + bytes % SPAN_BYTES, BLOCK_BYTES));
    key_box_invert(keys);
}

/* A new key meets this length first, then shorter and longer ones. */
static bool key_grows_from(size_t first_bytes)
{
    struct subject subject = subject_new(route, any_subject()->sample);
    size_t bytes = first_bytes;
    bool passed = true;

    for (size_t step = 0; passed && step < 4; step++) {
        passed = passes_on(&subject, any_case(bytes));
        if (seeded_below(&seed, 4) == 0)
            turn_around(&subject.keys, seeded_below(&seed, 2 * bytes));
        passed = passed && key_box_is_intact(&subject.keys);
        key_box_move(&subject.keys);
        bytes = 1 + seeded_below(&seed, 2 * bytes + BATCH_BYTES / 2) % LONG_BYTES;
    }
    subject_free(&subject);
    return passed;
}

static bool growing_keys(void)
{
    size_t long_step = route->operation->owner == OF_AES_PART ? 255 : 31;

    for (size_t bytes = unit; bytes <= CACHED_BYTES + SPAN_BYTES;
         bytes += bytes < 640 ? unit : long_step)
        if (!is_left_out(29) && !key_grows_from(bytes))
            return false;
    return true;
}

static const struct sweep {
    bool (*passes)(void);
    const char *name;
} sweeps[] = {
    {short_lengths, "each length to past two batches, with each key size and overlap"},
    {middle_lengths, "each length to past two spans"},
    {long_lengths, "long stretches"},
    {ends_of_the_sample, "stretches that end with the sample"},
    {alignments, "each pair of alignments"},
    {carries, "counters about to carry or wrap"},
    {growing_keys, "keys that grow in steps, are copied, and are inverted there and back"},
};

bool sweeps_pass(const struct route *tested)
{
    bool passed = true;

    route = tested;
    unit = route->operation->length_unit;
    for (size_t i = 0; passed && i < sizeof sweeps / sizeof sweeps[0]; i++) {
        for (size_t j = 0; j < SAMPLES; j++)
            subjects[j] = subject_new(route, sample_at(route->operation->formula, j));
        seed = i;
        passed = sweeps[i].passes();
        if (!passed)
            tap_note("in the sweep of %s", sweeps[i].name);
        for (size_t j = 0; j < SAMPLES; j++)
            subject_free(&subjects[j]);
    }
    return passed;
}
