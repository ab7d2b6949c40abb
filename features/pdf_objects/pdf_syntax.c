/* A PDF lexer that accepts any input and never backtracks. */
#include "features/pdf_objects/pdf_syntax.h"

constexpr int MAX_NAME_BYTES = 384;
constexpr int MAX_REFERENCE_BYTES = 32;
constexpr int MAX_FRACTION_DIGITS = 11;

static bool is_space(char c)
{
    return (guchar)c <= ' ';
}

static bool is_regular_character(char c)
{
    static const guint8 is_delimiter[256] = {
        ['('] = 1, [')'] = 1, ['<'] = 1, ['>'] = 1, ['['] = 1, [']'] = 1, ['/'] = 1, ['%'] = 1,
    };
    return !is_space(c) && !is_delimiter[(guchar)c];
}

static const char *find_literal_end(const char *cursor, const char *end)
{
    for (size_t depth = 0; cursor < end; cursor++) {
        if (*cursor == '\\')
            cursor += cursor + 1 < end;
        else if (*cursor == '(')
            depth++;
        else if (*cursor == ')' && --depth == 0)
            return cursor + 1;
    }
    return end;
}

Bytes pdf_consume_token(Bytes *rest)
{
    const char *end = bytes_get_end(*rest);
    const char *start = rest->data;
    for (bool in_comment = false; start < end && (in_comment || is_space(*start) || *start == '%');
         start++)
        in_comment = *start == '%' || (in_comment && *start != '\n' && *start != '\r');
    const char *cursor = start + (start < end);
    if (start == end) {
        cursor = end;
    } else if (*start == '(') {
        cursor = find_literal_end(start, end);
    } else if ((*start == '<' || *start == '>') && cursor < end && *cursor == *start) {
        cursor++;
    } else if (*start == '<') {
        const char *close = memchr(cursor, '>', (size_t)(end - cursor));
        cursor = close ? close + 1 : end;
    } else if (*start == '/' || is_regular_character(*start)) {
        while (cursor < end && is_regular_character(*cursor))
            cursor++;
    }
    *rest = bytes_from_range(cursor, end);
    return bytes_from_range(start, cursor);
}

int pdf_get_depth_change(Bytes token)
{
    return (bytes_equal(token, "[") || bytes_equal(token, "<<")) -
           (bytes_equal(token, "]") || bytes_equal(token, ">>"));
}

Bytes pdf_consume_operand(Bytes *rest)
{
    Bytes first = pdf_consume_token(rest);
    for (int depth = pdf_get_depth_change(first); depth > 0 && rest->size;)
        depth += pdf_get_depth_change(pdf_consume_token(rest));
    return bytes_from_range(first.data, rest->data);
}

Bytes pdf_consume_value(Bytes *rest)
{
    Bytes first = pdf_consume_operand(rest);
    if (first.size && g_ascii_isdigit(first.data[0])) {
        Bytes lookahead = bytes_get_prefix(*rest, MAX_REFERENCE_BYTES);
        Bytes generation = pdf_consume_token(&lookahead);
        if (generation.size && g_ascii_isdigit(generation.data[0]) &&
            pdf_is_keyword(pdf_consume_token(&lookahead), "R"))
            *rest = bytes_from_range(lookahead.data, bytes_get_end(*rest));
    }
    return bytes_from_range(first.data, rest->data);
}

char *pdf_decode_name(Bytes token)
{
    GString *name = g_string_new(nullptr);
    bytes_unescape(name, bytes_skip(bytes_get_prefix(token, MAX_NAME_BYTES), 1), '#');
    return g_string_free(name, false);
}

bool pdf_is_name(Bytes token, const char *names)
{
    if (!bytes_has_prefix(token, "/") || token.size > MAX_NAME_BYTES)
        return false;
    Bytes name = bytes_skip(token, 1);
    char buffer[MAX_NAME_BYTES];
    if (bytes_find_byte(name, '#')) {
        size_t size = 0;
        for (size_t i = 0; i < name.size; i++) {
            const char *cursor = name.data + i;
            bool is_escape = *cursor == '#' && i + 2 < name.size && g_ascii_isxdigit(cursor[1]) &&
                             g_ascii_isxdigit(cursor[2]);
            buffer[size++] =
                is_escape
                    ? (char)(g_ascii_xdigit_value(cursor[1]) * 16 + g_ascii_xdigit_value(cursor[2]))
                    : *cursor;
            i += is_escape ? 2 : 0;
        }
        name = (Bytes){buffer, size};
    }
    for (const char *start = names, *cursor = names;; cursor++) {
        if (*cursor && *cursor != ' ')
            continue;
        if ((size_t)(cursor - start) == name.size && memcmp(start, name.data, name.size) == 0)
            return true;
        if (!*cursor)
            return false;
        start = cursor + 1;
    }
}

bool pdf_is_string(Bytes token)
{
    return bytes_has_prefix(token, "(") ||
           (bytes_has_prefix(token, "<") && !bytes_has_prefix(token, "<<"));
}

/* Consumes the escape sequence that follows a backslash in `rest`, and decodes it into `out`. */
static void consume_escape(GString *out, Bytes *rest)
{
    static const char letters[] = "nrtbf";
    size_t length = 0;
    guint code = 0;
    for (; length < MIN(rest->size, 3) && rest->data[length] >= '0' && rest->data[length] <= '7';
         length++)
        code = code * 8 + (guint)(rest->data[length] - '0');
    const char *letter = memchr(letters, rest->data[0], sizeof letters - 1);
    if (length)
        g_string_append_c(out, (char)code);
    else if (rest->data[0] != '\r' && rest->data[0] != '\n')
        g_string_append_c(out, letter ? "\n\r\t\b\f"[letter - letters] : rest->data[0]);
    *rest = bytes_skip(*rest, bytes_has_prefix(*rest, "\r\n") ? 2 : MAX(length, 1));
}

void pdf_append_string(GString *out, Bytes token)
{
    if (!pdf_is_string(token))
        return;
    Bytes rest = bytes_skip(token, 1);
    if (token.data[0] == '<') {
        bytes_decode_hex(out, rest);
        return;
    }
    rest.size -= rest.size && bytes_get_end(rest)[-1] == ')';
    while (rest.size) {
        bytes_append(out, bytes_split(&rest, '\\'));
        if (rest.size)
            consume_escape(out, &rest);
    }
}

Bytes pdf_get_elements(Bytes value)
{
    size_t bracket_size = bytes_has_prefix(value, "<<") ? 2 : bytes_has_prefix(value, "[");
    value = bytes_skip(value, bracket_size);
    for (; bracket_size && value.size && strchr("]>", bytes_get_end(value)[-1]); bracket_size--)
        value.size--;
    return value;
}

Bytes pdf_get_value(Bytes dictionary, const char *names)
{
    Bytes found = bytes_get_prefix(dictionary, 0);
    for (Bytes rest = pdf_get_elements(dictionary); rest.size;) {
        Bytes key = pdf_consume_token(&rest);
        if (!bytes_has_prefix(key, "/"))
            continue;
        Bytes value = pdf_consume_value(&rest);
        if (pdf_is_name(key, names))
            found = value;
    }
    return found;
}

gint64 pdf_parse_integer(Bytes value)
{
    bool is_negative = bytes_has_prefix(value, "-");
    gint64 number = 0;
    for (size_t i = is_negative; i < value.size && g_ascii_isdigit(value.data[i]); i++)
        number = MIN(number * 10 + (value.data[i] - '0'), G_MAXUINT32);
    return is_negative ? -number : number;
}

double pdf_parse_number(Bytes value)
{
    bool is_negative = bytes_has_prefix(value, "-");
    size_t index = is_negative || bytes_has_prefix(value, "+");
    gint64 integer = 0;
    for (; index < value.size && g_ascii_isdigit(value.data[index]); index++)
        integer = MIN(integer * 10 + (value.data[index] - '0'), G_MAXUINT32);
    double number = (double)integer;
    Bytes fraction = bytes_get_prefix(bytes_skip(value, index), 1 + MAX_FRACTION_DIGITS);
    double unit = 1;
    for (size_t i = 1;
         i < fraction.size && fraction.data[0] == '.' && g_ascii_isdigit(fraction.data[i]); i++) {
        unit *= 0.1;
        number += unit * (fraction.data[i] - '0');
    }
    return is_negative ? -number : number;
}

Bytes pdf_find_trailer_value(Bytes file, const char *key, const char *first_characters)
{
    Bytes found = bytes_get_prefix(file, 0);
    for (const char *cursor; (cursor = memmem(file.data, file.size, key, strlen(key)));) {
        file = bytes_from_range(cursor + strlen(key), bytes_get_end(file));
        Bytes value = bytes_trim(bytes_get_prefix(file, 16));
        if (value.size && value.data[0] && strchr(first_characters, value.data[0]))
            found = bytes_get_prefix(file, PDF_MAX_TRAILER_BYTES);
    }
    return pdf_consume_value(&found);
}

size_t pdf_get_syntax_cost(Bytes bytes)
{
    size_t delimiter_count =
        bytes.size - bytes_count_visible(bytes) + bytes_count(bytes, "/[]()<>#\\");
    return 2 * bytes.size + (PDF_MAX_SYNTAX_BYTE_COST - 2) * delimiter_count;
}

/*
 * Removes a number and any trailing whitespace from the end of `text`. Returns false if there is no
 * number.
 */
[[nodiscard]] static bool consume_trailing_number(Bytes *text, guint *number)
{
    while (text->size && is_space(bytes_get_end(*text)[-1]))
        text->size--;
    const char *end = bytes_get_end(*text);
    while (text->size && g_ascii_isdigit(bytes_get_end(*text)[-1]))
        text->size--;
    *number = (guint)pdf_parse_integer(bytes_from_range(bytes_get_end(*text), end));
    return bytes_get_end(*text) < end;
}

/* Returns the start of the next object header, such as "4 0 obj", or the end of `rest`. */
static const char *find_object(Bytes rest, PdfObject *object)
{
    const char *end = bytes_get_end(rest);
    /* Search for 'j', the least frequent letter of "obj". */
    for (const char *cursor = rest.data; (cursor = memchr(cursor, 'j', (size_t)(end - cursor)));
         cursor++) {
        if (cursor - rest.data < 2 || cursor[-1] != 'b' || cursor[-2] != 'o')
            continue;
        Bytes prefix = bytes_from_range(rest.data, cursor - 2);
        object->text = bytes_from_range(cursor + 1, end);
        if (consume_trailing_number(&prefix, &object->generation) &&
            consume_trailing_number(&prefix, &object->number))
            return bytes_get_end(prefix);
    }
    return end;
}

bool pdf_consume_object(Bytes *rest, PdfObject *object)
{
    const char *end = bytes_get_end(*rest);
    if (find_object(*rest, object) == end)
        return false;
    PdfObject next;
    *rest = bytes_from_range(find_object(object->text, &next), end);
    object->text = bytes_from_range(object->text.data, rest->data);
    return true;
}
