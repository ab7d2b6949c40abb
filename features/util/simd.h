/* 16-byte SIMD operations for the loops that process every byte of a message. */
#pragma once

#include <glib.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* This is a macro because GCC rejects a constexpr object as the argument of `vector_size`. */
#define SIMD_BYTES 16

/*
 * Lanes are signed, so non-ASCII bytes are negative. A comparison yields a mask: -1 in each lane
 * where it is true, and 0 in the others.
 */
typedef gint8 SimdVector __attribute__((vector_size(SIMD_BYTES)));
typedef guint8 SimdUnsignedVector __attribute__((vector_size(SIMD_BYTES)));
typedef guint64 SimdHalves __attribute__((vector_size(SIMD_BYTES)));

/* Loads `size` bytes, at most 8, as a little-endian integer without reading past them. */
static inline guint64 simd_load_half(const char *data, size_t size)
{
    guint32 first, last;
    if (size >= sizeof first) {
        memcpy(&first, data, sizeof first);
        memcpy(&last, data + size - sizeof last, sizeof last);
        return first | (guint64)last << 8 * (size - sizeof last);
    }
    const guchar *bytes = (const guchar *)data;
    return size ? bytes[0] | bytes[size / 2] << 8 * (size / 2) | bytes[size - 1] << 8 * (size - 1)
                : 0;
}

/* Loads the first SIMD_BYTES of the `size` bytes at `data`. Shorter input is zero-padded. */
static inline SimdVector simd_load(const char *data, size_t size)
{
    SimdVector block;
    if (G_LIKELY(size >= SIMD_BYTES)) {
        memcpy(&block, data, sizeof block);
        return block;
    }
    if (size <= 8)
        return (SimdVector)(SimdHalves){simd_load_half(data, size), 0};
    return (SimdVector)(SimdHalves){simd_load_half(data, 8), simd_load_half(data + 8, size - 8)};
}

/* Returns a mask of the bytes that are in `set`, which should be a string literal. */
[[gnu::always_inline]] static inline SimdVector simd_match_set(SimdVector block, const char *set)
{
    SimdVector mask = {0};
#pragma GCC unroll 16
    for (size_t i = 0, count = strlen(set); i < count; i++)
        mask |= block == (gint8)set[i];
    return mask;
}

static inline SimdVector simd_match_range(SimdVector block, gint8 min, gint8 max)
{
    return (block >= min) & (block <= max);
}

static inline SimdVector simd_match_lower_case(SimdVector block)
{
    return simd_match_range(block, 'a', 'z');
}

static inline SimdVector simd_match_upper_case(SimdVector block)
{
    return simd_match_range(block, 'A', 'Z');
}

static inline SimdVector simd_match_digits(SimdVector block)
{
    return simd_match_range(block, '0', '9');
}

static inline guint simd_count_mask(SimdVector mask)
{
    SimdHalves ones = (SimdHalves)(mask & 1);
    return (guint)((ones[0] + ones[1]) * 0x0101010101010101U >> 56);
}

/*
 * Returns the sign bit of each lane, with the first lane in bit 0. The bit is set for a matching
 * lane or a non-ASCII byte.
 */
static inline guint simd_mask_to_bits(SimdVector mask)
{
#ifdef __SSE2__
    return (guint)_mm_movemask_epi8((__m128i)mask);
#else
    SimdHalves gathered = ((SimdHalves)mask & 0x8080808080808080U) * 0x2040810204081U >> 56;
    return (guint)(gathered[0] | gathered[1] << 8);
#endif
}

/* Returns the index of the first lane whose sign bit is set, or SIMD_BYTES. */
static inline guint simd_find_first(SimdVector mask)
{
    return (guint)__builtin_ctz(simd_mask_to_bits(mask) | 1U << SIMD_BYTES);
}

/*
 * Returns the offset of the first byte that `predicate` matches, or `size`. `set` is passed to
 * `predicate`.
 */
[[gnu::always_inline]] static inline size_t
simd_search(const char *data, size_t size, SimdVector (*predicate)(SimdVector, const char *),
            const char *set)
{
    size_t offset = 0;
    for (; offset + SIMD_BYTES <= size; offset += SIMD_BYTES) {
        guint bits = simd_mask_to_bits(predicate(simd_load(data + offset, SIMD_BYTES), set));
        if (bits)
            return offset + (guint)__builtin_ctz(bits);
    }
    if (offset == size)
        return size;
    offset += simd_find_first(predicate(simd_load(data + offset, size - offset), set));
    return MIN(offset, size);
}

/*
 * Returns the number of bytes that `predicate` matches. `set` is passed to `predicate`, which must
 * return only 0 or -1 in each lane.
 */
[[gnu::always_inline]] static inline size_t
simd_count_matches(const char *data, size_t size, SimdVector (*predicate)(SimdVector, const char *),
                   const char *set)
{
    size_t count = 0;
    size_t offset = 0;
    while (size - offset >= SIMD_BYTES) {
        /* The sum of all 16 lanes has to fit in a byte. */
        SimdVector sums = {0};
        for (guint i = 0; i < 15 && size - offset >= SIMD_BYTES; i++, offset += SIMD_BYTES)
            sums -= predicate(simd_load(data + offset, SIMD_BYTES), set);
        count += (((SimdHalves)sums)[0] + ((SimdHalves)sums)[1]) * 0x0101010101010101U >> 56;
    }
    guint bits = simd_mask_to_bits(predicate(simd_load(data + offset, size - offset), set));
    return count + (size_t)__builtin_popcount(bits & ((1U << (size - offset)) - 1));
}

/* A predicate for simd_search() that matches non-ASCII bytes and the bytes in `set`. */
[[gnu::always_inline]] static inline SimdVector simd_match_non_ascii_or_set(SimdVector block,
                                                                            const char *set)
{
    return block | simd_match_set(block, set);
}

/* Matches non-ASCII bytes, spaces, control characters and the bytes in `set`. */
[[gnu::always_inline]] static inline SimdVector simd_match_unprintable_or_set(SimdVector block,
                                                                              const char *set)
{
    return ~simd_match_range(block, '!', '~') | simd_match_set(block, set);
}

/* Matches the bytes in `set` and all bytes except spaces and control characters. */
[[gnu::always_inline]] static inline SimdVector simd_match_visible_or_set(SimdVector block,
                                                                          const char *set)
{
    return ~simd_match_range(block, 0, ' ') | simd_match_set(block, set);
}

/* A predicate for simd_count_matches() that matches non-ASCII bytes. */
static inline SimdVector simd_match_non_ascii(SimdVector block, [[maybe_unused]] const char *set)
{
    return block < 0;
}

/* Matches non-ASCII bytes and control characters. */
static inline SimdVector simd_match_control_or_non_ascii(SimdVector block,
                                                         [[maybe_unused]] const char *set)
{
    return block < ' ';
}
