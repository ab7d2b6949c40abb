/* A streaming HTML tokenizer that follows the WHATWG standard. Tokens point into the input. */
#pragma once

#include "features/html/html_names.h"

typedef enum {
    HTML_TEXT,
    HTML_START_TAG,
    HTML_END_TAG,
    HTML_COMMENT,
    HTML_DOCTYPE,
} HtmlTokenType;

typedef struct {
    HtmlTokenType type;
    Bytes text; /* The text, comment or tag name, with character references undecoded. */

    const HtmlKind *kind;
    Bytes content;            /* Content of a raw text element, whose end tag is skipped. */
    bool is_complete;         /* Whether the element is closed without a separate end tag token. */
    bool has_handler;         /* Whether the tag has an event handler attribute such as onload. */
    guint32 present_mask;     /* Bit mask of the HtmlAttribute values that are set. */
    Bytes attribute_text;     /* The source of all attributes, including unknown ones. */
    guint32 name_length_mask; /* Has the bit of html_get_name_length_bit() for each attribute. */
    Bytes attributes[ATTRIBUTE_COUNT];
} HtmlToken;

typedef struct {
    Bytes rest;
    /* Number of open svg and math elements, in which XML syntax applies. */
    guint foreign_depth;
    guint64 unclosed_mask; /* Bit mask of the HtmlTag values with no end tag in `rest`. */
    bool seeks_styles;     /* Only the attributes of style elements are stored. */
} HtmlTokenizer;

[[nodiscard]] bool html_tokenizer_read_token(HtmlTokenizer *tokenizer, HtmlToken *token);

/* Finds the undecoded `value` of the lower-case `name` in HtmlToken.attribute_text. */
[[nodiscard]] bool html_tokenizer_find_attribute(Bytes attribute_text, const char *name,
                                                 Bytes *value);

/* Returns the bit for `name` in a filter that rules out most searches for an absent attribute. */
static inline guint32 html_get_name_length_bit(Bytes name)
{
    return 1U << name.size % 32;
}

static inline bool html_token_has_attribute(const HtmlToken *token, HtmlAttribute attribute)
{
    return (token->present_mask >> attribute & 1) != 0;
}

/* Returns the undecoded value of `attribute`, or an empty slice if it is absent. */
static inline Bytes html_token_get_attribute(const HtmlToken *token, HtmlAttribute attribute)
{
    return html_token_has_attribute(token, attribute) ? token->attributes[attribute]
                                                      : bytes_from_string("");
}
