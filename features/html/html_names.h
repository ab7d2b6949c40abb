/* The HTML elements and attributes that determine a document's visible text and links. */
#pragma once

#include "features/util/bytes.h"

/* Equivalent elements share a value: h2 is TAG_H1, th is TAG_TD and thead is TAG_TBODY. */
typedef enum {
    TAG_A,
    TAG_AREA,
    TAG_BASE,
    TAG_BDO,
    TAG_BODY,
    TAG_BR,
    TAG_BUTTON,
    TAG_CAPTION,
    TAG_DD,
    TAG_DETAILS,
    TAG_DIALOG,
    TAG_DIV,
    TAG_DT,
    TAG_EMBED,
    TAG_FONT,
    TAG_FORM,
    TAG_FRAME,
    TAG_H1,
    TAG_HEAD,
    TAG_HTML,
    TAG_IFRAME,
    TAG_IMG,
    TAG_INPUT,
    TAG_LI,
    TAG_MATH,
    TAG_META,
    TAG_OBJECT,
    TAG_OPTION,
    TAG_P,
    TAG_PLAINTEXT,
    TAG_SCRIPT,
    TAG_STYLE,
    TAG_SUMMARY,
    TAG_SVG,
    TAG_TABLE,
    TAG_TBODY,
    TAG_TD,
    TAG_TEXTAREA,
    TAG_TR,
    TAG_OTHER,
} HtmlTag;

typedef enum : unsigned {
    HTML_BLOCK = 1 << 0, /* The element causes a line break. */
    HTML_CLOSES_P = 1 << 1,
    HTML_PARAGRAPH = HTML_BLOCK | HTML_CLOSES_P,
    HTML_BOX = 1 << 2,          /* The element is inline but has a width and height. */
    HTML_VOID = 1 << 3,         /* The element has no end tag. */
    HTML_RAW = 1 << 4,          /* The content is raw text, not markup. */
    HTML_NOT_RENDERED = 1 << 5, /* The content is never rendered. */
    HTML_FORMATTING = 1 << 6,   /* The element is reopened after an ancestor closes it. */
    HTML_SCOPE = 1 << 7,        /* End tags inside the element cannot close its ancestors. */
    HTML_TABULAR = 1 << 8,
} HtmlFlags;

typedef struct {
    const char *name;
    HtmlTag tag;
    HtmlFlags flags;
} HtmlKind;

typedef enum {
    ATTRIBUTE_ACTION,
    ATTRIBUTE_ALT,
    ATTRIBUTE_BACKGROUND,
    ATTRIBUTE_BGCOLOR,
    ATTRIBUTE_CLASS,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_COLSPAN,
    ATTRIBUTE_CONTENT,
    ATTRIBUTE_DATA,
    ATTRIBUTE_DIR,
    ATTRIBUTE_FORMACTION,
    ATTRIBUTE_HEIGHT,
    ATTRIBUTE_HIDDEN,
    ATTRIBUTE_HREF,
    ATTRIBUTE_HTTP_EQUIV,
    ATTRIBUTE_ID,
    ATTRIBUTE_MEDIA,
    ATTRIBUTE_OPEN,
    ATTRIBUTE_PLACEHOLDER,
    ATTRIBUTE_ROWSPAN,
    ATTRIBUTE_SIZE,
    ATTRIBUTE_SRC,
    ATTRIBUTE_SRCDOC,
    ATTRIBUTE_STYLE,
    ATTRIBUTE_TEXT,
    ATTRIBUTE_TYPE,
    ATTRIBUTE_VALUE,
    ATTRIBUTE_WIDTH,
    ATTRIBUTE_XLINK_HREF,
    ATTRIBUTE_COUNT,
} HtmlAttribute;

/* Returns the table entry for `name`, or an inline element's entry if `name` is unknown. */
const HtmlKind *html_names_find_kind(Bytes name);

/* Returns the HtmlAttribute for `name`, or -1 if it is unknown. */
int html_names_find_attribute(Bytes name);
