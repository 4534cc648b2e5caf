/* One call of one operation, checked against a sample. */
#ifndef FASTAES_TEST_TEST_CASE_H
#define FASTAES_TEST_TEST_CASE_H

#include "key_box.h"
#include "sample.h"

enum overlap { APART, IN_PLACE, OUTPUT_BEFORE_INPUT, OVERLAPS };

enum { ALIGNMENTS = 64, MAX_LEAD = 1200 };

/* An operation with the keys of one sample. They last, and grow, from case to case. */
struct subject {
    struct route route;
    const struct sample *sample;
    struct key_box keys;
};

struct test_case {
    struct stretch stretch;
    enum overlap overlap;
    size_t in_alignment;
    size_t out_alignment; /* if APART */
    size_t lead;          /* if OUTPUT_BEFORE_INPUT: by how many bytes, up to MAX_LEAD */
};

/* If the stitch can set both keys in one call, every second subject gets its keys that way. */
struct subject subject_new(const struct route *route, const struct sample *sample);
void subject_free(struct subject *subject);

/* Explains a failure in a TAP note. */
bool test_case_passes(const struct subject *subject, const struct test_case *test_case);

#endif
