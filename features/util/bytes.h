/* A non-owning view of a byte range, and the string operations that the parsers share. */
#pragma once

#include "features/util/simd.h"

typedef struct {
    const char *data;
    size_t size;
} Bytes;

static inline Bytes bytes_from_range(const char *start, const char *end)
{
    return (Bytes){start, (size_t)(end - start)};
}

static inline Bytes bytes_from_string(const char *text)
{
    return (Bytes){text, strlen(text)};
}

static inline Bytes bytes_from_gstring(const GString *text)
{
    return (Bytes){text->str, text->len};
}

static inline const char *bytes_get_end(Bytes bytes)
{
    return bytes.data + bytes.size;
}

/* Returns the first `size` bytes, or all of `bytes` if it is shorter. */
static inline Bytes bytes_get_prefix(Bytes bytes, size_t size)
{
    return (Bytes){bytes.data, MIN(bytes.size, size)};
}

/* Returns the bytes after the first `size` bytes. */
static inline Bytes bytes_skip(Bytes bytes, size_t size)
{
    size = MIN(bytes.size, size);
    return (Bytes){bytes.data + size, bytes.size - size};
}

static inline GString *bytes_append(GString *out, Bytes bytes)
{
    return g_string_append_len(out, bytes.data, (gssize)bytes.size);
}

/* Replaces g_ascii_tolower(), whose call overhead is measurable in the parsers' inner loops. */
static inline char bytes_char_to_lower(char c)
{
    return (char)(c | ((guchar)(c - 'A') <= 'Z' - 'A') << 5);
}

/*
 * Returns whether `bytes` starts with the lower-case `prefix`. This function and the next three
 * ignore ASCII case.
 */
static inline bool bytes_has_prefix(Bytes bytes, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (i == bytes.size || bytes_char_to_lower(bytes.data[i]) != prefix[i])
            return false;
    return true;
}

static inline bool bytes_equal(Bytes bytes, const char *word)
{
    return bytes.size == strlen(word) && bytes_has_prefix(bytes, word);
}

/* Returns whether `bytes` equals one of the space-separated, lower-case `words`. */
bool bytes_is_in_list(Bytes bytes, const char *words);

/* Returns the first occurrence of `word` in `bytes`, or nullptr. */
const char *bytes_find(Bytes bytes, const char *word);

/* Returns `bytes` without leading and trailing spaces and control characters. */
static inline Bytes bytes_trim(Bytes bytes)
{
    const char *start = bytes.data;
    const char *end = bytes_get_end(bytes);
    while (start < end && (guchar)*start <= ' ')
        start++;
    while (end > start && (guchar)end[-1] <= ' ')
        end--;
    return bytes_from_range(start, end);
}

/* Returns the number of leading bytes that are not in `delimiters`. */
[[gnu::always_inline]] static inline size_t bytes_count_until(Bytes bytes, const char *delimiters)
{
    return simd_search(bytes.data, bytes.size, simd_match_set, delimiters);
}

/* Returns the number of bytes that are in `set`. */
[[gnu::always_inline]] static inline size_t bytes_count(Bytes bytes, const char *set)
{
    return simd_count_matches(bytes.data, bytes.size, simd_match_set, set);
}

static inline size_t bytes_count_non_ascii(Bytes bytes)
{
    return simd_count_matches(bytes.data, bytes.size, simd_match_non_ascii, "");
}

/* Returns the number of bytes that are neither spaces nor control characters. */
static inline size_t bytes_count_visible(Bytes bytes)
{
    return simd_count_matches(bytes.data, bytes.size, simd_match_visible_or_set, "");
}

/* Returns the number of leading ASCII bytes. */
static inline size_t bytes_count_leading_ascii(Bytes bytes)
{
    return simd_search(bytes.data, bytes.size, simd_match_non_ascii_or_set, "");
}

/* Returns the number of leading spaces and control characters. */
static inline size_t bytes_count_leading_space(Bytes bytes)
{
    return simd_search(bytes.data, bytes.size, simd_match_visible_or_set, "");
}

/* Equivalent to memchr(), but faster if `byte` is within the first SIMD_BYTES bytes. */
static inline const char *bytes_find_byte(Bytes bytes, char byte)
{
    size_t index = simd_find_first(simd_load(bytes.data, bytes.size) == (gint8)byte);
    if (index < MIN(bytes.size, SIMD_BYTES))
        return bytes.data + index;
    return bytes.size > SIMD_BYTES ? memchr(bytes.data + SIMD_BYTES, byte, bytes.size - SIMD_BYTES)
                                   : nullptr;
}

/*
 * Returns the bytes before the first `separator`, or all of `rest` if there is none, and advances
 * `rest` past the separator.
 */
static inline Bytes bytes_split(Bytes *rest, char separator)
{
    const char *found = bytes_find_byte(*rest, separator);
    Bytes first = found ? bytes_from_range(rest->data, found) : *rest;
    *rest = bytes_skip(*rest, first.size + 1);
    return first;
}

/* Returns at most the first `size` bytes of UTF-8 `text`, ending at a character boundary. */
Bytes bytes_get_utf8_prefix(Bytes text, size_t size);

/* Returns UTF-8 `text` from the first character boundary at or after offset `size`. */
Bytes bytes_skip_utf8(Bytes text, size_t size);

/* Returns the length of the longest valid UTF-8 prefix. `bytes` must not contain NUL. */
size_t bytes_count_valid_utf8(Bytes bytes);

/* Returns a nonzero hash of `bytes` that ignores ASCII case. */
guint32 bytes_hash(Bytes bytes);

/*
 * Appends `bytes` to `out`, decoding each `escape` character that two hex digits follow. Invalid
 * escapes are copied unchanged.
 */
void bytes_unescape(GString *out, Bytes bytes, char escape);

/* The replacement for an escape character that is not followed by two hex digits. */
typedef struct {
    size_t escape_count; /* Escape characters to append: at most 1 + `skipped_size`. */
    size_t skipped_size; /* Bytes to consume after the escape character. */
} EscapeReplacement;

/* `rest` is the input after the escape character. */
typedef EscapeReplacement InvalidEscapeHandler(Bytes rest);

/* As bytes_unescape(), but calls `handler`, unless it is nullptr, for each invalid escape. */
void bytes_unescape_with_handler(GString *out, Bytes rest, char escape,
                                 InvalidEscapeHandler *handler);

/*
 * Decodes the hex digits in `bytes` and appends the result to `out`. Other bytes are skipped, and
 * an unpaired last digit is padded with 0.
 */
void bytes_decode_hex(GString *out, Bytes bytes);
