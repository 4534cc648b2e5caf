/*
 * A library with the note and the usage record of release 0.1.0. What follows the record must not
 * be taken for the fields of later versions.
 */
#include <stdint.h>

__attribute__((visibility("hidden"))) struct {
    uint32_t version, was_keyed;
    char kernel[32], ghash[32];
    char unrelated[64];
} record = {1, 1, "vaes256", "pclmul",
            "whatever else the module keeps in its data, and more of it"};

__asm__(".pushsection .note.fastaes, \"a\", %note\n"
        ".balign 4\n"
        ".long 8, 4, 1\n"
        ".asciz \"fastaes\"\n"
        ".long record - .\n"
        ".popsection");
