/* Lexes CSS comments, escapes, brackets, numbers and names. */
#include "features/html/css_value.h"

#include <math.h>

/*
 * Consumes an escape from `rest` and appends it to `out`. Only identifier characters are decoded,
 * so that an escaped delimiter never becomes syntax.
 */
static void consume_escape(Bytes *rest, GString *out)
{
    size_t length = 1;
    guint code = 0;
    for (; length < MIN(rest->size, 7) && g_ascii_isxdigit(rest->data[length]); length++)
        code = code * 16 + (guint)g_ascii_xdigit_value(rest->data[length]);
    if (length == 1 && rest->size > 1)
        code = (guchar)rest->data[length++];
    else if (length < rest->size && g_ascii_isspace(rest->data[length]))
        length++;
    if (code < 0x80 && (g_ascii_isalnum(code) || code == '-' || code == '_'))
        g_string_append_c(out, (char)code);
    else
        g_string_append_len(out, rest->data, (gssize)length);
    *rest = bytes_skip(*rest, length);
}

Bytes css_normalise(Bytes text, GString *buffer)
{
    if (bytes_count_until(text, "\\*") == text.size)
        return text;
    g_string_truncate(buffer, 0);
    char quote = '\0';
    while (text.size) {
        char c = text.data[0];
        if (c == '\\') {
            consume_escape(&text, buffer);
        } else if (!quote && bytes_has_prefix(text, "/*")) {
            const char *close = bytes_find(bytes_skip(text, 2), "*/");
            text = bytes_from_range(close ? close + 2 : bytes_get_end(text), bytes_get_end(text));
            g_string_append_c(buffer, ' ');
        } else {
            if (quote ? c == quote || c == '\n' : c == '"' || c == '\'')
                quote = quote ? '\0' : c;
            size_t literal_size = 1 + bytes_count_until(bytes_skip(text, 1), "\\/\"'\n");
            bytes_append(buffer, bytes_get_prefix(text, literal_size));
            text = bytes_skip(text, literal_size);
        }
    }
    return bytes_from_gstring(buffer);
}

static inline SimdVector mark_syntax_or_separator(SimdVector block, const char *separator)
{
    return simd_match_set(block, "\\\"'()[]{}") | (block == (gint8)*separator);
}

Bytes css_split(Bytes *rest, char separator)
{
    const char *end = bytes_get_end(*rest);
    const char *cursor = rest->data;
    for (guint depth = 0; cursor < end; cursor++) {
        cursor += simd_search(cursor, (size_t)(end - cursor), mark_syntax_or_separator, &separator);
        if (cursor == end || (!depth && *cursor == separator))
            break;
        char c = *cursor;
        if (c == '\\') {
            cursor += cursor + 1 < end;
        } else if (c == '"' || c == '\'') {
            while (cursor + 1 < end && *++cursor != c && *cursor != '\n')
                cursor += *cursor == '\\' && cursor + 1 < end;
        } else if (c == '(' || c == '[' || c == '{') {
            depth++;
        } else if (depth && (c == ')' || c == ']' || c == '}')) {
            depth--;
        }
    }
    Bytes first = bytes_from_range(rest->data, cursor);
    *rest = bytes_skip(*rest, first.size + 1);
    return bytes_trim(first);
}

/* Consumes an exponent such as "e-3" at `*cursor`. Returns its power of ten, or 1 if it is absent.
 */
static double consume_exponent(const char **cursor, const char *end)
{
    char sign = (*cursor)[1];
    int exponent = 0;
    for (const char *digit = *cursor + 1 + (sign == '-' || sign == '+');
         digit < end && g_ascii_isdigit(*digit); *cursor = ++digit)
        exponent = MIN(exponent * 10 + (*digit - '0'), 99);
    return exponent ? pow(10, sign == '-' ? -exponent : exponent) : 1;
}

bool css_consume_number(Bytes *rest, double *number)
{
    const char *cursor = rest->data;
    const char *end = bytes_get_end(*rest);
    bool is_negative = cursor < end && *cursor == '-';
    cursor += cursor < end && (*cursor == '-' || *cursor == '+');
    bool has_digits = false;
    double value = 0;
    for (; cursor < end && g_ascii_isdigit(*cursor); cursor++, has_digits = true)
        value = MIN(value * 10 + (*cursor - '0'), 1e9);
    if (cursor < end && *cursor == '.')
        for (double scale = 0.1; ++cursor < end && g_ascii_isdigit(*cursor);
             scale /= 10, has_digits = true)
            value += scale * (*cursor - '0');
    if (!has_digits)
        return false;
    if (end - cursor > 1 && (*cursor | 0x20) == 'e')
        value = fmin(value * consume_exponent(&cursor, end), 1e9);
    *number = is_negative ? -value : value;
    *rest = bytes_from_range(cursor, end);
    return true;
}

Bytes css_consume_name(Bytes *rest)
{
    size_t length = 0;
    while (length < rest->size &&
           (g_ascii_isalnum(rest->data[length]) || rest->data[length] == '-' ||
            rest->data[length] == '_' || (guchar)rest->data[length] >= 0x80))
        length++;
    Bytes name = bytes_get_prefix(*rest, length);
    *rest = bytes_skip(*rest, length);
    return name;
}
