/*
 * Times the candidates that tools/search-schedules generates, in turns, and prints a line for each:
 * its least nanoseconds with a 128-bit and with a 256-bit key.
 * usage: schedule-timer BYTES
 */
#include "kernel.h"
#include "layout/hardware.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_BYTES = 16384, MAX_CANDIDATES = 512, TURNS = 200, BYTES_PER_SAMPLE = 65536 };

/* The search script generates these. The list ends with NULL. */
aes_expand_key_fn set_keys;
ghash_extend_fn extend;
extern aes_operation_fn *const candidates[];

static struct wide_hardware_gcm_key keys[2]; /* large enough for any kernel */
static struct gcm_state state;
static _Alignas(4096) uint8_t buffer[2 * MAX_BYTES + 2048];

static double nanoseconds(void)
{
    struct timespec now;

    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double sample(aes_operation_fn *candidate, struct aes_key *key, size_t bytes)
{
    uint8_t *out = buffer + MAX_BYTES + 2048; /* half a page away from the input */
    size_t calls = BYTES_PER_SAMPLE / bytes;

    candidate(key, &state, buffer, out, bytes);

    double start = nanoseconds();

    for (size_t i = 0; i < calls; i++) {
        state.counter = (block){.bytes[15] = 2};
        candidate(key, &state, buffer, out, bytes);
    }
    return (nanoseconds() - start) / (double)calls;
}

int main(int argc, char **argv)
{
    static double least[MAX_CANDIDATES][2];
    size_t bytes = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    size_t count = 0;

    while (candidates[count] != NULL)
        count++;
    if (bytes == 0 || bytes > MAX_BYTES || count > MAX_CANDIDATES)
        return 2;
    for (size_t k = 0; k < 2; k++) {
        set_keys(&keys[k].aes.header, buffer, 16 + 16 * k);
        extend(&keys[k].hash.header, MAX_BYTES);
    }
    for (size_t turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0; k < 2; k++) {
                double time = sample(candidates[i], &keys[k].aes.header, bytes);

                if (turn == 0 || time < least[i][k])
                    least[i][k] = time;
            }

    for (size_t i = 0; i < count; i++)
        printf("%.1f %.1f\n", least[i][0], least[i][1]);
    return 0;
}
