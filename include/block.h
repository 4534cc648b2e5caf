/* The 16-byte block, and byte-order helpers that work on any CPU. */
#ifndef FASTAES_BLOCK_H
#define FASTAES_BLOCK_H

#include <stddef.h>
#include <stdint.h>

enum { BLOCK_BYTES = 16 };

typedef uint64_t block_vector __attribute__((vector_size(BLOCK_BYTES)));

/* Write `whole` where a kernel loads the block next: a wide load of narrow stores stalls. */
typedef union {
    _Alignas(BLOCK_BYTES) uint8_t bytes[BLOCK_BYTES]; /* some CPUs align a vector to less */
    block_vector whole;
} block;

typedef block_vector unaligned_vector __attribute__((aligned(1), may_alias));
typedef uint64_t unaligned_u64 __attribute__((aligned(1), may_alias));
typedef uint32_t unaligned_u32 __attribute__((aligned(1), may_alias));
typedef uint16_t unaligned_u16 __attribute__((aligned(1), may_alias));

/* Each converts in both directions between the CPU's byte order and the named one. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define LITTLE_ENDIAN_64(word) (word)
#define LITTLE_ENDIAN_32(word) (word)
#define LITTLE_ENDIAN_16(word) (word)
#define BIG_ENDIAN_64(word) __builtin_bswap64(word)
#define BIG_ENDIAN_32(word) __builtin_bswap32(word)
#else
#define LITTLE_ENDIAN_64(word) __builtin_bswap64(word)
#define LITTLE_ENDIAN_32(word) __builtin_bswap32(word)
#define LITTLE_ENDIAN_16(word) __builtin_bswap16(word)
#define BIG_ENDIAN_64(word) (word)
#define BIG_ENDIAN_32(word) (word)
#endif

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline uint64_t load_le64(const uint8_t *bytes)
{
    return LITTLE_ENDIAN_64(*(const unaligned_u64 *)bytes);
}

static inline uint32_t load_le32(const uint8_t *bytes)
{
    return LITTLE_ENDIAN_32(*(const unaligned_u32 *)bytes);
}

static inline uint16_t load_le16(const uint8_t *bytes)
{
    return LITTLE_ENDIAN_16(*(const unaligned_u16 *)bytes);
}

static inline uint64_t load_be64(const uint8_t *bytes)
{
    return BIG_ENDIAN_64(*(const unaligned_u64 *)bytes);
}

static inline uint32_t load_be32(const uint8_t *bytes)
{
    return BIG_ENDIAN_32(*(const unaligned_u32 *)bytes);
}

static inline void store_le64(uint8_t *bytes, uint64_t word)
{
    *(unaligned_u64 *)bytes = LITTLE_ENDIAN_64(word);
}

static inline void store_le32(uint8_t *bytes, uint32_t word)
{
    *(unaligned_u32 *)bytes = LITTLE_ENDIAN_32(word);
}

static inline void store_le16(uint8_t *bytes, uint16_t word)
{
    *(unaligned_u16 *)bytes = LITTLE_ENDIAN_16(word);
}

static inline void store_be64(uint8_t *bytes, uint64_t word)
{
    *(unaligned_u64 *)bytes = BIG_ENDIAN_64(word);
}

static inline void store_be32(uint8_t *bytes, uint32_t word)
{
    *(unaligned_u32 *)bytes = BIG_ENDIAN_32(word);
}

static inline block_vector load_block(const uint8_t *bytes)
{
    return *(const unaligned_vector *)bytes;
}

static inline void store_block(uint8_t *bytes, block_vector value)
{
    *(unaligned_vector *)bytes = value;
}

/* The block whose bytes 0 to 7 and 8 to 15 spell these little-endian words. */
static inline block_vector block_from_le(uint64_t first, uint64_t second)
{
    return (block_vector){LITTLE_ENDIAN_64(first), LITTLE_ENDIAN_64(second)};
}

#endif
