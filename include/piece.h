/*
 * Part of a block, held in two words. Counts and places are public. Moving bytes this way takes no
 * loop, and no narrow store that a wide load would then wait for.
 */
#ifndef FASTAES_PIECE_H
#define FASTAES_PIECE_H

#include "block.h"
#include "inline.h"

/* Bytes 0 to 7 and 8 to 15, little-endian. */
struct piece {
    uint64_t low, high;
};

/* How 1 to 16 bytes move in memory: as a number from each end. The two may overlap. */
struct ends {
    uint64_t first, last;
};

/* The bytes in each end. */
ALWAYS_INLINE size_t end_bytes(size_t count)
{
    return count == 1 ? 1 : count > 8 ? 8 : count >= 4 ? 4 : 2;
}

ALWAYS_INLINE struct ends ends_load(const uint8_t *bytes, size_t count)
{
    if (count == 1)
        return (struct ends){bytes[0], bytes[0]};
    if (count > 8)
        return (struct ends){load_le64(bytes), load_le64(bytes + count - 8)};
    if (count >= 4)
        return (struct ends){load_le32(bytes), load_le32(bytes + count - 4)};
    return (struct ends){load_le16(bytes), load_le16(bytes + count - 2)};
}

ALWAYS_INLINE void ends_store(uint8_t *bytes, size_t count, struct ends ends)
{
    if (count == 1) {
        bytes[0] = (uint8_t)ends.first;
    } else if (count > 8) {
        store_le64(bytes + count - 8, ends.last);
        store_le64(bytes, ends.first);
    } else if (count >= 4) {
        store_le32(bytes + count - 4, (uint32_t)ends.last);
        store_le32(bytes, (uint32_t)ends.first);
    } else {
        store_le16(bytes + count - 2, (uint16_t)ends.last);
        store_le16(bytes, (uint16_t)ends.first);
    }
}

/* Padded with zeros. */
ALWAYS_INLINE struct piece piece_from_ends(struct ends ends, size_t count)
{
    if (count > 8)
        return (struct piece){ends.first, ends.last >> (128 - 8 * count)};
    return (struct piece){ends.first | ends.last << 8 * (count - end_bytes(count)), 0};
}

/* The first `count` bytes, 1 to 16, padded with zeros. */
ALWAYS_INLINE struct piece piece_load(const uint8_t *bytes, size_t count)
{
    return piece_from_ends(ends_load(bytes, count), count);
}

/* Writes the first `count` bytes, 1 to 15. */
ALWAYS_INLINE void piece_store(uint8_t *bytes, size_t count, struct piece piece)
{
    size_t bits = 8 * (count - end_bytes(count));

    ends_store(
        bytes, count,
        (struct ends){piece.low, piece.low >> bits | (count > 8 ? piece.high << (64 - bits) : 0)});
}

ALWAYS_INLINE struct piece piece_of(block_vector whole)
{
    return (struct piece){LITTLE_ENDIAN_64(whole[0]), LITTLE_ENDIAN_64(whole[1])};
}

ALWAYS_INLINE block_vector block_of(struct piece piece)
{
    return block_from_le(piece.low, piece.high);
}

ALWAYS_INLINE struct piece piece_xor(struct piece a, struct piece b)
{
    return (struct piece){a.low ^ b.low, a.high ^ b.high};
}

/* A block of zeros, with the piece from byte `place` on. That is 0 to 15, and the piece fits. */
ALWAYS_INLINE block_vector piece_placed(struct piece piece, size_t place)
{
    size_t bits = 8 * (place % 8);

    if (place >= 8)
        return block_from_le(0, piece.low << bits);
    return block_from_le(piece.low << bits, piece.high << bits | piece.low >> 1 >> (63 - bits));
}

/* The first `count` bytes, 1 to 16, padded with zeros. */
ALWAYS_INLINE block_vector block_from_bytes(const uint8_t *bytes, size_t count)
{
    /* The test only keeps gcc from sending the high word through the stack. */
    if (count <= 8)
        return block_from_le(piece_load(bytes, count).low, 0);
    return piece_placed(piece_load(bytes, count), 0);
}

#endif
