/*
 * The taint check of test/safety on a real leak. Secrets are marked undefined, and Valgrind's
 * memcheck reports every address that depends on them: so it must for T-tables, and must not for
 * Salsa20.
 */
#include "salsa20.h"
#include "t_table.h"
#include "tap.h"

#include <valgrind/memcheck.h>

static uint8_t key[32];
static uint8_t text[4 * SALSA20_BLOCK_BYTES];

static void run_t_table(void)
{
    struct t_table_key expanded;
    uint8_t iv[16] = {0};

    t_table_expand(&expanded, key, sizeof key);
    t_table_cbc_encrypt(&expanded, iv, text, text, sizeof text);
}

static unsigned count_reports(void (*run)(void), uint8_t *secret, size_t bytes)
{
    unsigned before = VALGRIND_COUNT_ERRORS;

    VALGRIND_MAKE_MEM_DEFINED(key, sizeof key);
    VALGRIND_MAKE_MEM_DEFINED(text, sizeof text);
    VALGRIND_MAKE_MEM_UNDEFINED(secret, bytes);
    run();
    return VALGRIND_COUNT_ERRORS - before;
}

#ifdef HAS_SALSA20
static void run_salsa20(void)
{
    struct salsa20 state = {0};

    salsa20_set_key(&state, key);
    salsa20_encrypt(&state, SALSA20_MOST_AT_ONCE, text, text, sizeof text);
}
#endif

int main(void)
{
    if (!RUNNING_ON_VALGRIND)
        tap_bail_out("this program is for valgrind");
    tap_ok(count_reports(run_t_table, key, 0) == 0, "with no secret, nothing is reported");
    tap_ok(count_reports(run_t_table, key, sizeof key) > 0, "T-tables leak the key");
    tap_ok(count_reports(run_t_table, text, sizeof text) > 0, "and the plaintext");
#ifdef HAS_SALSA20
    tap_ok(count_reports(run_salsa20, key, sizeof key) == 0 &&
               count_reports(run_salsa20, text, sizeof text) == 0,
           "Salsa20 leaks neither");
#endif
    return tap_done();
}
