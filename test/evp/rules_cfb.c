#include "rules.h"

/* What `updated-iv` shows after 37 bytes: 5 of ciphertext, and the keystream for 11 more. */
static void work_out_position(uint8_t position[BLOCK_BYTES])
{
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        position[i] = the.ciphertext[32 + i] ^ (i < 5 ? 0 : the.plaintext[32 + i]);
}

static void the_position_can_be_read(void)
{
    uint8_t position[BLOCK_BYTES];

    work_out_position(position);
    WORKS(init(DECRYPTING, the.key, the.iv) && update(the.out, the.ciphertext, 32));
    WORKS(number("num") == 0 && reads_as("updated-iv", the.ciphertext + 16, BLOCK_BYTES));
    WORKS(update(the.out, the.ciphertext + 32, 5) && number("num") == 5);
    WORKS(reads_as("updated-iv", position, BLOCK_BYTES) && reads_as("iv", the.iv, BLOCK_BYTES));
}

static void a_num_of_zero_goes_on_from_there_as_a_new_iv(void)
{
    WORKS(init(ENCRYPTING, the.key, the.iv) && update(the.out, the.plaintext, 37));
    work_out_position(the.iv);
    work_out_message(0, TEXT_BYTES);
    WORKS(set_number("num", 0) && message_comes_out_right(ENCRYPTING));
}

static void older_releases_resume_a_stream_in_mid_block(void)
{
    uint8_t position[BLOCK_BYTES];

    work_out_position(position);
    WORKS(init(ENCRYPTING, the.key, position));
    if (!default_takes_any_num()) {
        FAILS(set_number("num", 5), PROV_R_FAILED_TO_GET_PARAMETER);
        return;
    }
    WORKS(set_number("num", 5));
    if (is_fastaes())
        FAILS(set_number("num", 16), PROV_R_FAILED_TO_GET_PARAMETER);
    WORKS(update(the.out, the.plaintext + 37, 50) && same(the.out, the.ciphertext + 37, 50));
}

const struct rule cfb_rules[] = {
    RULE(the_position_can_be_read, IN_CFB),
    RULE(a_num_of_zero_goes_on_from_there_as_a_new_iv, IN_CFB),
    RULE(older_releases_resume_a_stream_in_mid_block, IN_CFB),
    {NULL, NULL, 0},
};
