/* One call of one kernel routine, checked against a sample. */
#ifndef FASTAES_TEST_TRIAL_H
#define FASTAES_TEST_TRIAL_H

#include "key_box.h"
#include "sample.h"

enum routine { ROUTINE_CTR, ROUTINE_ABSORB, ROUTINE_ENCRYPT, ROUTINE_DECRYPT };

enum overlap { APART, IN_PLACE, OUTPUT_BEFORE_INPUT, OVERLAPS };

enum { ALIGNMENTS = 64, MAX_LEAD = 600 };

/* A routine with the keys of one sample. They last, and grow, from trial to trial. */
struct subject {
    const struct kernel *kernel;
    enum routine routine;
    const struct sample *sample;
    struct key_box aes, hash;
};

struct trial {
    size_t bytes;
    size_t skipped_blocks;
    bool counter_is_public;
    enum overlap overlap;
    size_t in_alignment;
    size_t out_alignment; /* if APART */
    size_t lead;          /* if OUTPUT_BEFORE_INPUT: by how many bytes, up to MAX_LEAD */
};

struct subject subject_new(const struct kernel *kernel, enum routine routine,
                           const struct sample *sample);
void subject_free(struct subject *subject);

/* A copy of the keys, laid out as a stitch wants them. */
struct aes_key *joined_keys(const struct subject *subject);

/* Explains a failure in a TAP note. */
bool trial_passes(const struct subject *subject, const struct trial *trial);

#endif
