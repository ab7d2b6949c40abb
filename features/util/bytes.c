/* Searches, slices and unescapes byte ranges. */
#include "features/util/bytes.h"

bool bytes_is_in_list(Bytes bytes, const char *words)
{
    if (bytes.size == 0)
        return false;
    /* Searching for the first letter skips most entries of `words`. */
    char first = bytes_char_to_lower(bytes.data[0]);
    for (const char *cursor = words; first && (cursor = strchr(cursor, first)); cursor++) {
        if (cursor > words && cursor[-1] != ' ')
            continue;
        size_t match_length = 0;
        while (match_length < bytes.size && (guchar)cursor[match_length] > ' ' &&
               cursor[match_length] == bytes_char_to_lower(bytes.data[match_length]))
            match_length++;
        if (match_length == bytes.size && (guchar)cursor[match_length] <= ' ')
            return true;
    }
    return false;
}

/*
 * Returns a bit for each of the first `count` offsets of `data`, up to SIMD_BYTES, that matches the
 * first and the last byte of `word`. Few offsets do, so only those are compared in full.
 */
[[gnu::always_inline]] static inline guint find_candidates(const char *data, size_t count,
                                                           const char *word, size_t last_index)
{
    constexpr gint8 LOWER_CASE_BIT = 0x20;
    SimdVector first_bytes = simd_load(data, count) | LOWER_CASE_BIT;
    SimdVector last_bytes = simd_load(data + last_index, count) | LOWER_CASE_BIT;
    return simd_mask_to_bits((first_bytes == (gint8)(word[0] | LOWER_CASE_BIT)) &
                             (last_bytes == (gint8)(word[last_index] | LOWER_CASE_BIT)));
}

const char *bytes_find(Bytes bytes, const char *word)
{
    size_t last_index = strlen(word) - 1;
    size_t start_count = bytes.size - MIN(last_index, bytes.size);
    for (size_t offset = 0; offset < start_count; offset += SIMD_BYTES) {
        /* A constant size removes the bounds checks from the loop over full blocks. */
        while (offset + SIMD_BYTES < start_count &&
               !find_candidates(bytes.data + offset, SIMD_BYTES, word, last_index))
            offset += SIMD_BYTES;
        for (guint bits =
                 find_candidates(bytes.data + offset, start_count - offset, word, last_index);
             bits; bits &= bits - 1) {
            Bytes rest = bytes_skip(bytes, offset + (size_t)__builtin_ctz(bits));
            if (bytes_has_prefix(rest, word))
                return rest.data;
        }
    }
    return nullptr;
}

Bytes bytes_get_utf8_prefix(Bytes text, size_t size)
{
    while (size > 0 && size < text.size && (text.data[size] & 0xc0) == 0x80)
        size--;
    return bytes_get_prefix(text, size);
}

Bytes bytes_skip_utf8(Bytes text, size_t size)
{
    while (size < text.size && (text.data[size] & 0xc0) == 0x80)
        size++;
    return bytes_skip(text, size);
}

/* GLib validates one byte at a time, so only the non-ASCII runs are passed to it. */
size_t bytes_count_valid_utf8(Bytes bytes)
{
    for (Bytes rest = bytes; (rest = bytes_skip(rest, bytes_count_leading_ascii(rest))).size;) {
        size_t size = 0;
        while (size < rest.size && (guchar)rest.data[size] >= 0x80)
            size = MIN(size + SIMD_BYTES, rest.size);
        const char *end;
        if (!g_utf8_validate_len(rest.data, size, &end))
            return (size_t)(end - bytes.data);
        rest = bytes_skip(rest, size);
    }
    return bytes.size;
}

guint32 bytes_hash(Bytes bytes)
{
    guint32 hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ (guchar)bytes_char_to_lower(bytes.data[i])) * 16777619U;
    return hash ? hash : 1;
}

/*
 * Copies the bytes before the first `byte` to `output`, and returns their count. Up to SIMD_BYTES
 * further bytes of `output` are overwritten.
 */
static inline size_t copy_until_byte(char *output, Bytes bytes, char byte)
{
    for (size_t offset = 0;; offset += SIMD_BYTES) {
        size_t remaining_size = bytes.size - offset;
        SimdVector block = simd_load(bytes.data + offset, remaining_size);
        memcpy(output + offset, &block, sizeof block);
        SimdVector matches = block == (gint8)byte;
        if (remaining_size < SIMD_BYTES || simd_mask_to_bits(matches))
            return offset + MIN(simd_find_first(matches), remaining_size);
    }
}

/* Replaces g_ascii_xdigit_value() for a valid `digit`. Only letters have bit 6. */
static inline int decode_hex_digit(char digit)
{
    return (digit & 0xf) + 9 * (digit >> 6);
}

void bytes_unescape_with_handler(GString *out, Bytes rest, char escape,
                                 InvalidEscapeHandler *handler)
{
    size_t length = out->len;
    char *output = g_string_set_size(out, length + rest.size + SIMD_BYTES)->str + length;
    while (rest.size) {
        size_t literal_size = copy_until_byte(output, rest, escape);
        output += literal_size;
        if (literal_size == rest.size)
            break;
        rest = bytes_skip(rest, literal_size + 1);
        if (rest.size >= 2 && g_ascii_isxdigit(rest.data[0]) && g_ascii_isxdigit(rest.data[1])) {
            *output++ =
                (char)(decode_hex_digit(rest.data[0]) << 4 | decode_hex_digit(rest.data[1]));
            rest = bytes_skip(rest, 2);
        } else if (handler) {
            EscapeReplacement replacement = handler(rest);
            for (size_t i = 0; i < replacement.escape_count; i++)
                *output++ = escape;
            rest = bytes_skip(rest, replacement.skipped_size);
        } else {
            *output++ = escape;
        }
    }
    g_string_truncate(out, (size_t)(output - out->str));
}

void bytes_unescape(GString *out, Bytes bytes, char escape)
{
    bytes_unescape_with_handler(out, bytes, escape, nullptr);
}

void bytes_decode_hex(GString *out, Bytes bytes)
{
    bool is_high_nibble = false;
    for (size_t i = 0; i < bytes.size; i++) {
        int digit = g_ascii_xdigit_value(bytes.data[i]);
        if (digit >= 0 && (is_high_nibble = !is_high_nibble))
            g_string_append_c(out, (char)(digit << 4));
        else if (digit >= 0)
            out->str[out->len - 1] |= (char)digit;
    }
}
