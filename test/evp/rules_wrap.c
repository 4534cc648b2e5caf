/* Key wrap, where the vectors and the random sequences would seldom or never look. */
#include "rules.h"

#include <openssl/err.h>

enum { SEMIBLOCK = 8 };

/* OpenSSL 3's provider reports a refusal as a success of length -1. */
static bool is_refused(uint8_t *out, const uint8_t *in, size_t bytes, int reason)
{
    bool has_failed = !update(out, in, bytes) || (!is_fastaes() && written == SIZE_MAX);
    bool has_reason = ERR_GET_REASON(ERR_get_error()) == reason;

    ERR_clear_error();
    return has_failed && has_reason;
}

/* Only the text's own place is written, and then with zeros. */
static bool fails_its_check(const uint8_t *wrapped, size_t bytes)
{
    memset(the.out, FILLER, sizeof the.out);
    return init(DECRYPTING, the.key, the.iv) &&
           is_refused(the.out, wrapped, bytes, PROV_R_CIPHER_OPERATION_FAILED) &&
           is_all(0, the.out, bytes - SEMIBLOCK) &&
           (!is_fastaes() || is_all(FILLER, the.out + bytes - SEMIBLOCK, 2 * SEMIBLOCK));
}

static void buffers_may_overlap_in_any_way(void)
{
    enum { MOST_SHIFT = 17 };
    uint8_t *in = the.out + MOST_SHIFT;

    for (size_t bytes = the.mode->min_bytes; bytes <= 41; bytes++)
        for (size_t at = 0; at <= 2 * MOST_SHIFT && mode_text_bytes(the.mode, bytes) == bytes;
             at++) {
            work_out_message(0, bytes);
            memcpy(in, the.plaintext, bytes);
            WORKS(init(ENCRYPTING, the.key, the.iv) && update(the.out + at, in, bytes));
            HOLDS(written == the.ciphertext_bytes && same(the.out + at, the.ciphertext, written));
            memcpy(in, the.ciphertext, the.ciphertext_bytes);
            WORKS(init(DECRYPTING, the.key, the.iv) &&
                  update(the.out + at, in, the.ciphertext_bytes));
            HOLDS(written == bytes && same(the.out + at, the.plaintext, bytes));
        }
}

static void every_bit_of_the_iv_is_checked(void)
{
    for (size_t bit = 0; bit < 8 * the.iv_bytes; bit++) {
        work_out_message(0, 24);
        the.iv[bit / 8] ^= (uint8_t)(1 << bit % 8);
        HOLDS(fails_its_check(the.ciphertext, the.ciphertext_bytes));
    }
}

/* The model takes a longer IV as it stands, so this wraps whole semiblocks under any length. */
static void wrap_claiming(uint32_t claimed_bytes, const uint8_t *text, size_t bytes)
{
    struct model_message message = {
        the.key, the.aes_key_bytes, 0, {the.iv, NULL, text, SEMIBLOCK, 0, bytes}};

    store_be32(the.iv + 4, claimed_bytes);
    (void)model_seal(the.mode, &message, the.ciphertext);
}

static void the_length_must_end_in_the_last_semiblock(void)
{
    static const uint8_t zeros[3 * SEMIBLOCK];

    for (size_t bytes = SEMIBLOCK; bytes <= sizeof zeros; bytes += SEMIBLOCK) {
        for (uint32_t claimed = 0; claimed <= 40; claimed++) {
            wrap_claiming(claimed, zeros, bytes);
            if (claimed > bytes || claimed + SEMIBLOCK <= bytes)
                HOLDS(fails_its_check(the.ciphertext, bytes + SEMIBLOCK));
            else
                WORKS(init(DECRYPTING, the.key, the.iv) &&
                      update(the.out, the.ciphertext, bytes + SEMIBLOCK) && written == claimed);
        }
        for (size_t bit = 5; bit < 32; bit++) {
            wrap_claiming((uint32_t)bytes | UINT32_C(1) << bit, zeros, bytes);
            HOLDS(fails_its_check(the.ciphertext, bytes + SEMIBLOCK));
        }
    }
}

static void every_byte_of_padding_must_be_zero(void)
{
    for (size_t bytes = SEMIBLOCK; bytes <= 2 * SEMIBLOCK; bytes += SEMIBLOCK)
        for (size_t claimed = bytes - SEMIBLOCK + 1; claimed < bytes; claimed++)
            for (size_t at = claimed; at < bytes; at++) {
                uint8_t text[2 * SEMIBLOCK] = {0};

                text[at] = (uint8_t)(1 << (at + claimed) % 8);
                wrap_claiming((uint32_t)claimed, text, bytes);
                HOLDS(fails_its_check(the.ciphertext, bytes + SEMIBLOCK));
            }
}

static void it_needs_a_key_and_a_sane_length(void)
{
    WORKS(init(ENCRYPTING, NULL, the.iv));
    HOLDS(is_refused(the.out, the.plaintext, 16, PROV_R_NO_KEY_SET));
    for (size_t i = 0; i < 4; i++) {
        WORKS(init(i % 2 == 0 ? ENCRYPTING : DECRYPTING, the.key, the.iv));
        HOLDS(is_refused(the.out, the.plaintext, i < 2 ? (size_t)-16 : (size_t)1 << 31,
                         PROV_R_CIPHER_OPERATION_FAILED));
    }
    HOLDS(output_is_untouched());
}

const struct rule wrap_rules[] = {
    RULE(buffers_may_overlap_in_any_way, IN_WRAP),
    RULE(every_bit_of_the_iv_is_checked, IN_WRAP),
    RULE(the_length_must_end_in_the_last_semiblock, IN_PADDED_WRAP),
    RULE(every_byte_of_padding_must_be_zero, IN_PADDED_WRAP),
    RULE(it_needs_a_key_and_a_sane_length, IN_WRAP | OURS_ONLY),
    {NULL, NULL, 0},
};
