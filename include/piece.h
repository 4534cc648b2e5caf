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

/* The first `count` bytes, 1 to 16, padded with zeros. Two overlapping loads cover any count. */
ALWAYS_INLINE struct piece piece_load(const uint8_t *bytes, size_t count)
{
    if (count == 1)
        return (struct piece){bytes[0], 0};
    if (count > 8)
        return (struct piece){load_le64(bytes), load_le64(bytes + count - 8) >> (128 - 8 * count)};
    if (count >= 4)
        return (struct piece){
            load_le32(bytes) | (uint64_t)load_le32(bytes + count - 4) << (8 * count - 32), 0};
    return (struct piece){
        bytes[0] | (uint64_t)bytes[1] << 8 | (uint64_t)bytes[count - 1] << (8 * count - 8), 0};
}

/* Writes the first `count` bytes, 1 to 15. */
ALWAYS_INLINE void piece_store(uint8_t *bytes, size_t count, struct piece piece)
{
    if (count == 1) {
        bytes[0] = (uint8_t)piece.low;
    } else if (count > 8) {
        store_le64(bytes + count - 8,
                   piece.low >> (8 * count - 64) | piece.high << (128 - 8 * count));
        store_le64(bytes, piece.low);
    } else if (count >= 4) {
        store_le32(bytes + count - 4, (uint32_t)(piece.low >> (8 * count - 32)));
        store_le32(bytes, (uint32_t)piece.low);
    } else {
        bytes[count - 1] = (uint8_t)(piece.low >> (8 * (count - 1)));
        bytes[1] = (uint8_t)(piece.low >> 8);
        bytes[0] = (uint8_t)piece.low;
    }
}

ALWAYS_INLINE struct piece piece_of(block_vector whole)
{
    return (struct piece){LITTLE_ENDIAN_64(whole[0]), LITTLE_ENDIAN_64(whole[1])};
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
