/* CBC's TLS and DTLS records. ECB has the same path. */
#include "rules.h"
#include "seeded.h"

#include <openssl/prov_ssl.h>

enum { LONGEST_RECORD = 400, LONGEST_MAC = 64, REFUSED = PROV_R_CIPHER_OPERATION_FAILED };

static uint8_t plain[LONGEST_RECORD], record[LONGEST_RECORD];

static bool begin(enum way way, int version, size_t mac_bytes)
{
    return init(way, the.key, the.iv) && set_number("tls-version", version) &&
           set_number("tls-mac-size", (int64_t)mac_bytes);
}

/* Ends `plain` with this much padding, its length byte included. */
static void write_plain(size_t bytes, size_t padding)
{
    uint64_t seed = bytes + padding;

    seeded_fill(&seed, plain, bytes);
    memset(plain + bytes - smaller(padding, bytes), (int)padding - 1, smaller(padding, bytes));
}

static void encrypt_plain(uint8_t *out, size_t bytes)
{
    struct model_message message = {
        the.key, the.aes_key_bytes, 0, {the.iv, NULL, plain, the.iv_bytes, 0, bytes}};

    model_seal(the.mode, &message, out);
}

static bool open_plain(int version, size_t mac_bytes, size_t bytes)
{
    encrypt_plain(record, bytes);
    return begin(DECRYPTING, version, mac_bytes) && update(record, record, bytes);
}

static const uint8_t *mac(void)
{
    const uint8_t *pointer = record;

    WORKS(get_typed("tls-mac", OSSL_PARAM_OCTET_PTR, &pointer, 0));
    return pointer;
}

static void sealing_pads_beyond_the_input(void)
{
    for (size_t bytes = 0; bytes <= 32; bytes++) {
        size_t padding = BLOCK_BYTES - bytes % BLOCK_BYTES;
        int version = bytes % 3 == 0 ? SSL3_VERSION : bytes % 3 == 1 ? TLS1_2_VERSION : 7;

        if (version == SSL3_VERSION && !is_fastaes() && openssl_release() >= 400)
            continue;
        write_plain(bytes + padding, padding);
        if (version == SSL3_VERSION)
            memset(plain + bytes, 0, padding - 1);
        encrypt_plain(record, bytes + padding);
        memset(the.out, FILLER, sizeof the.out);
        memcpy(the.out, plain, bytes);
        WORKS(begin(ENCRYPTING, version, 20) && update(the.out, the.out, bytes));
        HOLDS(written == bytes + padding && same(the.out, record, bytes + padding));
        HOLDS(the.out[bytes + padding] == FILLER);
    }
}

static void the_chain_runs_on_across_records(void)
{
    write_plain(64, 16);
    memset(plain + 16, 15, 16);
    encrypt_plain(record, 64);
    WORKS(begin(DECRYPTING, TLS1_VERSION, 0) && update(record, record, 32) && written == 16);
    WORKS(update(record + 32, record + 32, 32) && written == 16 && same(record, plain, 64));
}

static void the_mac_is_found_behind_any_padding(void)
{
    static const size_t mac_sizes[] = {20, 32, 48, 0, 64, 1, 16};

    HOLDS(mac() == NULL);
    for (size_t padding = 1; padding <= 256; padding++)
        for (size_t turn = 0; turn < 2; turn++) {
            size_t mac_bytes = mac_sizes[(padding + 3 * turn) % 7];
            size_t bytes = turn == 0 ? LONGEST_RECORD : (mac_bytes + padding + 15) / 16 * 16;
            size_t payload = bytes - mac_bytes - padding;

            write_plain(bytes, padding);
            WORKS(open_plain(TLS1_VERSION, mac_bytes, bytes) && written == payload);
            HOLDS(same(record, plain, bytes));
            memset(record, 0, bytes);
            HOLDS(mac_bytes == 0 ? mac() == NULL : same(mac(), plain + payload, mac_bytes));
        }
}

static void later_versions_leave_an_explicit_iv_in_place(void)
{
    static const int versions[] = {TLS1_1_VERSION, TLS1_2_VERSION, DTLS1_VERSION, DTLS1_2_VERSION,
                                   DTLS1_BAD_VER};

    write_plain(64, 3);
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        WORKS(open_plain(versions[i], 20, 64) && written == 25 && same(record, plain, 64));
        HOLDS(same(mac(), plain + 41, 20) && returned == 20);
    }
    FAILS(get_octets("tls-mac", the.out, 20), PROV_R_FAILED_TO_SET_PARAMETER);
}

static void expect_wrong_padding(int version, size_t bytes)
{
    uint8_t first[20];

    FAILS(open_plain(version, 0, bytes), REFUSED);
    WORKS(open_plain(version, 20, bytes) && written == bytes - 20);
    memcpy(first, mac(), 20);
    WORKS(open_plain(version, 20, bytes));
    HOLDS(!same(first, mac(), 20) && !same(first, plain + bytes - 20, 20));
}

static void wrong_padding_gives_a_random_mac(void)
{
    for (size_t back = 2; back <= 256; back += back < 20 || back > 250 ? 1 : 11) {
        write_plain(LONGEST_RECORD, back % 2 == 0 ? back : 256);
        plain[LONGEST_RECORD - back] ^= (uint8_t)(1 << back % 8);
        expect_wrong_padding(TLS1_VERSION, LONGEST_RECORD);
    }
    write_plain(48, 49);
    expect_wrong_padding(TLS1_VERSION, 48);
}

static void padding_must_leave_room_for_the_mac(void)
{
    write_plain(48, 28);
    WORKS(open_plain(TLS1_VERSION, 20, 48) && written == 0 && same(mac(), plain, 20));
    write_plain(48, 29);
    WORKS(open_plain(TLS1_VERSION, 20, 48) && written == 28 && !same(mac(), plain + 28, 20));
}

static void in_ssl3_only_the_last_byte_counts(void)
{
    write_plain(48, 1);
    plain[47] = 15;
    WORKS(open_plain(SSL3_VERSION, 20, 48) && written == 12 && same(mac(), plain + 12, 20));
    write_plain(48, 17);
    expect_wrong_padding(SSL3_VERSION, 48);
}

static void a_malformed_record_is_refused(void)
{
    write_plain(96, 1);
    FAILS(open_plain(TLS1_3_VERSION, 20, 96), REFUSED);
    FAILS(open_plain(TLS1_VERSION, 32, 32), REFUSED);
    FAILS(open_plain(TLS1_2_VERSION, 0, 16), REFUSED);
    WORKS(begin(DECRYPTING, TLS1_2_VERSION, 20));
    FAILS(update(record, record, 47), REFUSED);
    FAILS(update(the.out, record, 48), REFUSED);
    FAILS(update(NULL, NULL, 0), REFUSED);
    FAILS(final_into(the.out), REFUSED);
    WORKS(set_number("padding", 0));
    FAILS(update(record, record, 48), REFUSED);
}

static void a_record_too_short_for_its_mac_still_moves_the_chain(void)
{
    memcpy(the.out, the.ciphertext, 32);
    WORKS(begin(DECRYPTING, TLS1_VERSION, 32));
    FAILS(update(the.out, the.out, 32), REFUSED);
    WORKS(cipher(the.out + 32, the.ciphertext + 32, 16) && same(the.out, the.plaintext, 48));
}

static void a_record_that_would_overrun_is_refused(void)
{
    WORKS(begin(DECRYPTING, TLS1_2_VERSION, LONGEST_MAC + 1));
    FAILS(update(record, record, 128), REFUSED);
    WORKS(set_number("tls-mac-size", 20));
    FAILS(update(the.out, the.out, 0), REFUSED);
    WORKS(begin(ENCRYPTING, TLS1_2_VERSION, 20));
    FAILS(crypt_with(OSSL_FUNC_CIPHER_UPDATE, the.out, 31, the.out, 20), REFUSED);
    FAILS(update(the.out, the.out, (size_t)-1), REFUSED);
    HOLDS(output_is_untouched());
}

static void a_copy_has_its_own_mac(void)
{
    write_plain(48, 4);
    WORKS(open_plain(TLS1_VERSION, 20, 48));

    uintptr_t original = (uintptr_t)mac();

    WORKS(continue_in_copy() && (uintptr_t)mac() != original && same(mac(), plain + 24, 20));
}

const struct rule cbc_record_rules[] = {
    RULE(sealing_pads_beyond_the_input, IN_BLOCK_MODES),
    RULE(the_chain_runs_on_across_records, IN_CBC),
    RULE(the_mac_is_found_behind_any_padding, IN_CBC),
    RULE(later_versions_leave_an_explicit_iv_in_place, IN_BLOCK_MODES),
    RULE(wrong_padding_gives_a_random_mac, IN_CBC),
    RULE(padding_must_leave_room_for_the_mac, IN_CBC),
    RULE(in_ssl3_only_the_last_byte_counts, IN_CBC | OURS_ONLY),
    RULE(a_malformed_record_is_refused, IN_CBC),
    RULE(a_record_too_short_for_its_mac_still_moves_the_chain, IN_CBC),
    RULE(a_record_that_would_overrun_is_refused, IN_CBC | OURS_ONLY),
    RULE(a_copy_has_its_own_mac, IN_CBC | OURS_ONLY),
    {NULL, NULL, 0},
};
