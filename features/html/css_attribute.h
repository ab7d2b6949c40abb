/* Parses and matches CSS attribute selectors, such as [data-x^="a" i]. */
#pragma once

#include "features/html/html_tokenizer.h"

typedef struct {
    Bytes name; /* A NUL-terminated string in lower case. */
    Bytes value;
    /* '=' for equality, the character before "=" for other comparisons, or 0 for presence. */
    char comparison;
    bool ignores_case; /* If this is set, `value` is in lower case. */
} CssAttributeSelector;

/* Parses the `text` between the brackets, and stores its strings in `strings`. */
[[nodiscard]] bool css_attribute_parse(Bytes text, GStringChunk *strings,
                                       CssAttributeSelector *selector);

/* Returns whether the tag's `attribute_text` matches `selector`. `buffer` is scratch space. */
bool css_attribute_match(const CssAttributeSelector *selector, Bytes attribute_text,
                         GString *buffer);
