/* What follows a failed self-test. This program's own table takes the place of the real one. */
#include "kernels/portable/aes.h"
#include "kernels/portable/ghash.h"
#include "layout/hardware.h"
#include "reference.h"
#include "selecting.h"
#include "tap.h"

#include <string.h>

/* Stand-ins for features, which make the faulty rows visible. */
enum { WITH_FAULTY = CPU_NEON, WITH_ALSO_FAULTY = CPU_SHA3 };

extern const struct aes_part aes_vaes256;
static struct aes_part faulty, also_faulty;

const struct kernel_row kernel_table[] = {
    {"faulty", &faulty, {&ghash_portable}, NULL, ROW_ANY},
    {"also-faulty", &also_faulty, {&ghash_portable}, NULL, ROW_ANY},
    {"vaes", &aes_vaes256, {&ghash_portable}, NULL, ROW_ANY},
    {"portable", &aes_portable, {&ghash_portable}, NULL, ROW_ANY},
};

const size_t kernel_table_rows = sizeof kernel_table / sizeof kernel_table[0];

static void faulty_ctr(struct aes_key *key, void *state, const uint8_t *in, uint8_t *out,
                       size_t bytes)
{
    aes_portable.operations[AES_CTR32](key, state, in, out, bytes);
    out[0] ^= 1;
}

static void expect(cpu_features cpu, const char *kernel_setting, enum selection_outcome outcome,
                   const char *text)
{
    struct selection selection;

    if (!tap_ok(select_for_all_modes(&selection, cpu, kernel_setting, "auto") == outcome &&
                    strcmp(selection.text, text) == 0,
                "%s: %s", kernel_setting, text))
        tap_note("got: %s", selection.text);
}

static bool vaes_is_right(void)
{
    static const uint8_t zeros[1024];
    _Alignas(KEY_ALIGNMENT) struct hardware_aes_key key;
    struct reference_key reference;
    struct chain_state state = {0};
    block counter = {0};
    uint8_t expected[sizeof zeros], got[sizeof zeros];

    reference_expand_key(&reference, zeros, 16);
    reference_ctr(&reference, &counter, 4, zeros, expected, sizeof zeros);
    aes_vaes256.expand_key(&key.header, zeros, 16);
    aes_vaes256.operations[AES_CTR32](&key.header, &state, zeros, got, sizeof zeros);
    return memcmp(expected, got, sizeof got) == 0;
}

/* qemu 7.2 gets VAES wrong, so there this is a fault that nobody planted. */
static void check_vaes(void)
{
    cpu_features cpu = cpu_detect();

    if ((aes_vaes256.needs & ~cpu) != 0)
        tap_skip("this CPU has no VAES");
    else if (vaes_is_right())
        expect(cpu, "auto", SELECTION_MADE, "kernel=vaes ghash=multiply");
    else
        expect(cpu, "auto", SELECTION_MADE,
               "kernel=portable ghash=multiply (vaes failed its self-test)");
}

int main(void)
{
    faulty = aes_portable;
    faulty.operations[AES_CTR32_PUBLIC] = faulty_ctr;
    also_faulty = faulty;
    faulty.needs = WITH_FAULTY;
    also_faulty.needs = WITH_ALSO_FAULTY;

    expect(0, "auto", SELECTION_MADE, "kernel=portable ghash=multiply");
    expect(WITH_FAULTY, "auto", SELECTION_MADE,
           "kernel=portable ghash=multiply (faulty failed its self-test)");
    expect(WITH_FAULTY | WITH_ALSO_FAULTY, "auto", SELECTION_MADE,
           "kernel=portable ghash=multiply (faulty failed its self-test) (also-faulty failed its "
           "self-test)");
    expect(WITH_FAULTY, "faulty", SELECTION_FAILED,
           "kernel \"faulty\" failed its self-test; the choices on this CPU are auto, faulty, "
           "portable");
    expect(WITH_FAULTY, "portable", SELECTION_MADE, "kernel=portable ghash=multiply");
    check_vaes();
    return tap_done();
}
