/* Lexing and length functions shared by CSS declarations, selectors and media queries. */
#pragma once

#include "features/util/bytes.h"

constexpr double CSS_MEDIUM_FONT_SIZE = 16.0;

/* Removes comments and decodes escaped letters. Returns `text` or a slice of `buffer`. */
Bytes css_normalise(Bytes text, GString *buffer);

/*
 * Consumes `rest` through the first `separator` outside strings and brackets. Returns the trimmed
 * text before the separator.
 */
Bytes css_split(Bytes *rest, char separator);

/* Consumes a number from the start of `rest`. Returns false if there is none. */
[[nodiscard]] bool css_consume_number(Bytes *rest, double *number);

/* Consumes an identifier from the start of `rest`, and returns it. It may be empty. */
Bytes css_consume_name(Bytes *rest);

/* Returns whether `text` has the form of a function call, such as "calc(1px + 2px)". */
static inline bool css_is_function(Bytes text)
{
    return text.size && bytes_get_end(text)[-1] == ')';
}

/*
 * Parses a length into `pixels`. `em` is the font size, and `percentage_base` equals 100%. A number
 * without a unit is in pixels, except in a function. Returns false if `text` is invalid.
 */
[[nodiscard]] bool css_parse_length(Bytes text, double em, double percentage_base, double *pixels);

/* Parses a number or a percentage into `fraction`. Returns false if `text` is invalid. */
[[nodiscard]] bool css_parse_fraction(Bytes text, double *fraction);
