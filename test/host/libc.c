/* The module's string functions agree with the C library's. */
#include "tap.h"

#include <string.h>

#define memmove our_memmove
#define memcpy our_memcpy
#define memset our_memset
#define memcmp our_memcmp
#define strlen our_strlen
#define strnlen our_strnlen
#define strcmp our_strcmp
#define strncmp our_strncmp
#define strcspn our_strcspn
#include "host/libc.c" /* NOLINT(bugprone-suspicious-include) */
#undef memmove
#undef memcpy
#undef memset
#undef memcmp
#undef strlen
#undef strnlen
#undef strcmp
#undef strncmp
#undef strcspn

enum { MOST = 26 }; /* three words and a part */

unsigned long system_auxiliary_value(unsigned long type, unsigned long otherwise)
{
    return type + otherwise;
}

static bool writes_agree(size_t to, size_t from, size_t bytes)
{
    uint8_t ours[4 * MOST], theirs[4 * MOST];
    size_t far = 2 * MOST;

    for (size_t i = 0; i < sizeof ours; i++)
        ours[i] = theirs[i] = (uint8_t)(200 + i);
    memmove(theirs + to, theirs + from, bytes);
    memcpy(theirs + far + from, theirs + to, bytes);
    memset(theirs + far, -(int)from, to);
    return our_memmove(ours + to, ours + from, bytes) == ours + to &&
           our_memcpy(ours + far + from, ours + to, bytes) == ours + far + from &&
           our_memset(ours + far, -(int)from, to) == ours + far &&
           memcmp(ours, theirs, sizeof ours) == 0;
}

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

static bool reads_agree(const char *a, const char *b, size_t limit)
{
    return our_strlen(a) == strlen(a) && our_strnlen(a, limit) == strnlen(a, limit) &&
           our_strcspn(a, b) == strcspn(a, b) && sign(our_strcmp(a, b)) == sign(strcmp(a, b)) &&
           sign(our_strncmp(a, b, limit)) == sign(strncmp(a, b, limit)) &&
           sign(our_memcmp(a, b, limit)) == sign(memcmp(a, b, limit));
}

int main(void)
{
    static const char texts[][MOST] = {"", ",", "gcm", "gcm\0x", "gcm-siv", "gcm,ctr", "gc\xe9"};
    const size_t count = sizeof texts / sizeof texts[0];
    bool agree = true;

    for (size_t i = 0; i < MOST * MOST * MOST; i++)
        agree &= writes_agree(i % MOST, i / MOST % MOST, i / MOST / MOST);
    tap_ok(agree, "memmove, memcpy and memset, at every short length and overlap");
    agree = true;
    for (size_t i = 0; i < count * count * MOST; i++)
        agree &= reads_agree(texts[i % count], texts[i / count % count], i / count / count);
    tap_ok(agree, "the lengths and comparisons");
    return tap_done();
}
