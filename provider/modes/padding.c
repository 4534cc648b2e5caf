#include "padding.h"

#include "inline.h"
#include "kernel.h"
#include "kernels/timing_mode.h"
#include "piece.h"
#include "scrub.h"
#include "verdict.h"

/* The window of find_mac holds the longest MAC at any distance that its steps can cover. */
enum { WINDOW_BYTES = TLS_MAX_MAC_BYTES + 2 * TLS_MAX_PADDING_BYTES + BLOCK_BYTES };
enum { STACK_BYTES = 320 };

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* Not by a multiplication, whose time depends on its operands on some CPUs. */
ALWAYS_INLINE uint64_t in_each_byte(uint64_t byte)
{
#pragma GCC unroll 3
    for (size_t bits = 8; bits < 64; bits *= 2)
        byte |= secret_barrier(byte << bits);
    return byte;
}

/*
 * Checks eight bytes at once, and gives 0 if those within the padding are right. Each byte of
 * `distances` says how far its place is from the block's end. A length above 127 gives nonsense.
 */
ALWAYS_INLINE uint64_t wrong_bytes(uint64_t word, uint64_t distances, uint64_t lengths)
{
    uint64_t is_beyond = ((distances | EACH_BYTE(0x80)) - lengths) & EACH_BYTE(0x80);

    return (word ^ lengths) & ~(is_beyond | (is_beyond - (is_beyond >> 7)));
}

SCRUBBED_LEAF static uint64_t find_padding(const block *last)
{
    uint64_t length = last->bytes[BLOCK_BYTES - 1], lengths = in_each_byte(length);
    uint64_t wrong = wrong_bytes(load_le64(last->bytes), UINT64_C(0x08090a0b0c0d0e0f), lengths) |
                     wrong_bytes(load_le64(last->bytes + 8), UINT64_C(0x0001020304050607), lengths);

    return length & mask_if_below(length, BLOCK_BYTES + 1) &
           mask_if_below((uint32_t)(wrong | wrong >> 32), 1);
}

SCRUBBED_LEAF static void write_start(uint8_t *out, const block *last, size_t bytes)
{
    piece_store(out, bytes, piece_of(last->whole));
}

size_t padding_remove(const block *last, uint8_t *out, size_t room)
{
    size_t bytes = BLOCK_BYTES - publish_length(find_padding(last));

    if (bytes != 0 && bytes != PADDING_IS_WRONG && bytes <= room)
        write_start(out, last, bytes);
    scrub_after_leaf();
    return bytes;
}

/* Where the mask is all ones, copies `bytes`, rounded up to words. `to` may be before `from`. */
static void copy_if(uint64_t mask, uint8_t *to, const uint8_t *from, size_t bytes)
{
    for (size_t i = 0; i < bytes; i += 8) {
        uint64_t old = load_le64(to + i);

        store_le64(to + i, old ^ secret_barrier(mask & (old ^ load_le64(from + i))));
    }
}

/*
 * The MAC's place depends on the padding, so it must not be an address. The end of the record goes
 * into a window, which then slides by 256, 128, ... 1 bytes, or stays, as the place's bits say.
 */
static void find_mac(const struct tls_plaintext *record, uint64_t padding, uint8_t *mac)
{
    block storage[WINDOW_BYTES / BLOCK_BYTES];
    uint8_t *window = (uint8_t *)storage;
    size_t bytes =
        smaller(record->bytes, round_up(record->mac_bytes + TLS_MAX_PADDING_BYTES, BLOCK_BYTES));
    uint64_t place = bytes - record->mac_bytes - padding;

    secret_wipe(storage, sizeof storage);
    copy_if(UINT64_MAX, window, record->start + record->bytes - bytes, bytes);
    for (size_t step = TLS_MAX_PADDING_BYTES; step != 0; step /= 2)
        if (step < bytes)
            copy_if(mask_if_below(0, place & step), window, window + step,
                    record->mac_bytes + step - 1);
    copy_if(mask_if_below(0, padding), mac, window, record->mac_bytes);
}

SCRUBBED static int split_record(const struct tls_plaintext *record, uint8_t *mac,
                                 size_t *payload_bytes)
{
    uint64_t padding = tls_padding_length(record);

    /* With no MAC here, the record was authenticated before it was decrypted. */
    if (record->mac_bytes == 0 && publish_verdict(padding))
        return false;
    if (record->mac_bytes != 0)
        find_mac(record, padding, mac);
    *payload_bytes = record->bytes - record->mac_bytes - (size_t)padding;
    return true;
}

bool tls_split_record(const struct tls_plaintext *record, uint8_t mac[TLS_MAX_MAC_BYTES],
                      size_t *payload_bytes)
{
    bool is_split = split_record(record, mac, payload_bytes);

    scrub(WINDOW_BYTES + STACK_BYTES);
    return is_split;
}
