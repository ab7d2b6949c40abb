/* Parses PDF tokens, dictionaries and objects (ISO 32000, 7.2 and 7.3) as undecoded slices. */
#pragma once

#include "features/util/bytes.h"

constexpr int PDF_MAX_SYNTAX_BYTE_COST = 16;
constexpr int PDF_MAX_TRAILER_BYTES = 4096;

/*
 * Consumes a name, string, number, operator or bracket. The result is empty at the end of `rest`.
 */
Bytes pdf_consume_token(Bytes *rest);

/* Consumes a token, an array or a dictionary from `rest`. */
Bytes pdf_consume_operand(Bytes *rest);

/* As pdf_consume_operand(), but also consumes a whole reference, such as "4 0 R". */
Bytes pdf_consume_value(Bytes *rest);

/* Returns whether `token` is `keyword`. Keywords and names are case-sensitive. */
static inline bool pdf_is_keyword(Bytes token, const char *keyword)
{
    return token.size == strlen(keyword) && memcmp(token.data, keyword, token.size) == 0;
}

/* Returns the name `token` without its slash and escapes, in a new string. */
char *pdf_decode_name(Bytes token);

/* Returns whether `token` is one of `names`, which are space-separated and have no slashes. */
bool pdf_is_name(Bytes token, const char *names);

/* Returns 1 if `token` opens an array or dictionary, -1 if it closes one, and 0 otherwise. */
int pdf_get_depth_change(Bytes token);

bool pdf_is_string(Bytes token);

/* Appends the decoded bytes of the string `token` to `out`. */
void pdf_append_string(GString *out, Bytes token);

/* Returns the contents of an array or dictionary, or `value` itself if it is neither. */
Bytes pdf_get_elements(Bytes value);

/* Returns the value of the last key in `dictionary` that is in `names`, or an empty slice. */
Bytes pdf_get_value(Bytes dictionary, const char *names);

/* Returns the integer at the start of `value`, with magnitude at most G_MAXUINT32, or 0. */
gint64 pdf_parse_integer(Bytes value);

/* Returns the real number at the start of `value`, or 0. */
double pdf_parse_number(Bytes value);

/* Returns whether `value` is an indirect reference, such as "4 0 R". */
static inline bool pdf_is_reference(Bytes value)
{
    return value.size && g_ascii_isdigit(value.data[0]) && bytes_get_end(value)[-1] == 'R';
}

/* Returns the last value of the trailer's `key` that starts with one of `first_characters`. */
Bytes pdf_find_trailer_value(Bytes file, const char *key, const char *first_characters);

/* Returns the work units for tokenising `bytes` once. */
size_t pdf_get_syntax_cost(Bytes bytes);

typedef struct {
    guint number;
    guint generation;
    Bytes text; /* The bytes between "obj" and the start of the next object. */
} PdfObject;

/*
 * Consumes the next object from `rest`, ignoring the cross-reference table. Returns false at the
 * end.
 */
[[nodiscard]] bool pdf_consume_object(Bytes *rest, PdfObject *object);
