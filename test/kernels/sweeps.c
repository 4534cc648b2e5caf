#include "sweeps.h"

#include "each_kernel.h"
#include "seeded.h"

/* The largest steps that any kernel takes. */
enum {
    CHUNK_BYTES = 512,
    SPAN_BYTES = 2048,   /* between two reductions of the hash */
    CACHED_BYTES = 8192, /* from here on, a public counter's first rounds are cached */
    EPOCH_BLOCKS = 256,  /* for which that cache holds */
    PAST_TWO_CHUNKS = 2 * CHUNK_BYTES + 80,
    PAST_TWO_SPANS = 2 * SPAN_BYTES + CHUNK_BYTES + 80,
};

static struct subject subjects[SAMPLES];
static uint64_t seed;

/* A light run keeps one trial in 29, at random. */
static bool is_left_out(void)
{
    static uint64_t lottery;

    return is_light_run() && seeded_below(&lottery, 29) != 0;
}

static bool passes(const struct subject *subject, struct trial trial)
{
    return is_left_out() || trial_passes(subject, &trial);
}

/* Each sweep fixes what it is about, and leaves the rest to chance. */
static struct trial any_trial(size_t bytes)
{
    struct trial trial = {.bytes = bytes};

    trial.skipped_blocks = seeded_below(&seed, MAX_SKIPPED_BLOCKS);
    trial.counter_is_public = seeded_below(&seed, 2);
    trial.overlap = (enum overlap)seeded_below(&seed, OVERLAPS);
    trial.in_alignment = seeded_below(&seed, ALIGNMENTS);
    trial.out_alignment = seeded_below(&seed, ALIGNMENTS);
    trial.lead = 1 + seeded_below(&seed, trial.in_alignment % 2 == 0 ? BLOCK_BYTES : MAX_LEAD);
    return trial;
}

static const struct subject *any_subject(void)
{
    return &subjects[seeded_below(&seed, SAMPLES)];
}

static bool short_lengths(void)
{
    for (size_t bytes = 1; bytes <= PAST_TWO_CHUNKS; bytes++)
        for (size_t variant = 0; variant < (size_t)KEY_SIZES * OVERLAPS * 2; variant++) {
            struct trial trial = any_trial(bytes);

            trial.overlap = (enum overlap)(variant / KEY_SIZES % OVERLAPS);
            trial.counter_is_public = variant / KEY_SIZES / OVERLAPS;
            if (!passes(&subjects[variant % KEY_SIZES], trial))
                return false;
        }
    return true;
}

static bool middle_lengths(void)
{
    for (size_t bytes = PAST_TWO_CHUNKS; bytes <= PAST_TWO_SPANS; bytes++)
        if (!passes(any_subject(), any_trial(bytes)))
            return false;
    return true;
}

static bool long_lengths(void)
{
    static const size_t ranges[][2] = {
        {CACHED_BYTES - 20, CACHED_BYTES + 20},
        {CACHED_BYTES, CACHED_BYTES + EPOCH_BLOCKS * BLOCK_BYTES},
        {PAST_TWO_SPANS, SAMPLE_BYTES},
    };

    for (size_t low_byte = 0; low_byte < EPOCH_BLOCKS; low_byte++)
        for (size_t i = 0; i < 4; i++) {
            const size_t *range = ranges[i < 3 ? i : low_byte % 3];
            struct trial trial = any_trial(range[0] + seeded_below(&seed, range[1] - range[0]));

            trial.skipped_blocks = trial.skipped_blocks / EPOCH_BLOCKS * EPOCH_BLOCKS + low_byte;
            trial.counter_is_public = i < 3;
            if (!passes(any_subject(), trial))
                return false;
        }
    return true;
}

static bool alignments(void)
{
    for (size_t in = 0; in < ALIGNMENTS; in++)
        for (size_t out = 0; out <= ALIGNMENTS; out++) {
            struct trial trial = any_trial(1 + seeded_below(&seed, PAST_TWO_CHUNKS));

            trial.overlap = out < ALIGNMENTS ? APART : IN_PLACE;
            trial.in_alignment = in;
            trial.out_alignment = out % ALIGNMENTS;
            if (!passes(any_subject(), trial))
                return false;
        }
    return true;
}

/* The message ends just before the carry, on it, just after it, and well after it. */
static bool carries(void)
{
    static const size_t reach[] = {0, 1, 17, 40, CHUNK_BYTES + 40};

    for (size_t distance = 1; distance <= PAST_TWO_CHUNKS / BLOCK_BYTES; distance++)
        for (size_t variant = 0; variant < (size_t)SAMPLES * 2 * 5; variant++) {
            size_t bytes = distance * BLOCK_BYTES + reach[variant / SAMPLES / 2];
            struct trial trial = any_trial(bytes > BLOCK_BYTES ? bytes - BLOCK_BYTES : bytes);

            trial.skipped_blocks = CARRY_BLOCK - distance;
            trial.counter_is_public = variant / SAMPLES % 2;
            if (!passes(&subjects[variant % SAMPLES], trial))
                return false;
        }
    return true;
}

/* A new key meets this length first, then shorter and longer ones, and is moved between them. */
static bool key_grows_from(size_t first_bytes)
{
    const struct subject *model = any_subject();
    struct subject subject = subject_new(model->kernel, model->routine, model->sample);
    size_t bytes = first_bytes;
    bool passed = true;

    for (size_t step = 0; passed && step < 4; step++) {
        struct trial trial = any_trial(bytes);

        passed = trial_passes(&subject, &trial);
        key_box_move(&subject.aes);
        key_box_move(&subject.hash);
        bytes = 1 + seeded_below(&seed, 2 * bytes + CHUNK_BYTES / 2) % SAMPLE_BYTES;
    }
    subject_free(&subject);
    return passed;
}

static bool growing_keys(void)
{
    for (size_t bytes = 1; bytes <= CACHED_BYTES + SPAN_BYTES; bytes += bytes < 640 ? 1 : 15)
        if (!is_left_out() && !key_grows_from(bytes))
            return false;
    return true;
}

const struct sweep sweeps[SWEEPS] = {
    {short_lengths, "each length to past two chunks, in every variant"},
    {middle_lengths, "each length to past two spans"},
    {long_lengths, "long messages from each low counter byte"},
    {alignments, "each pair of alignments"},
    {carries, "counters about to carry or wrap"},
    {growing_keys, "keys grown in steps and copied"},
};

bool sweep_passes(const struct sweep *sweep, const struct kernel *kernel, enum routine routine)
{
    for (size_t i = 0; i < SAMPLES; i++)
        subjects[i] = subject_new(kernel, routine, sample_at(i));
    seed = (uint64_t)(sweep - sweeps);

    bool passed = sweep->run();

    for (size_t i = 0; i < SAMPLES; i++)
        subject_free(&subjects[i]);
    return passed;
}
