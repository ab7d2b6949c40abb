/* Parses and cascades the CSS declarations that determine text visibility. */
#pragma once

#include "features/util/bytes.h"

typedef enum {
    CSS_DISPLAY,   /* A CssDisplay value. */
    CSS_INVISIBLE, /* 1 if visibility is hidden or collapse, 0 if visible, or CSS_INHERITED. */
    CSS_OPACITY,
    CSS_COLOUR, /* This and CSS_BACKGROUND: a colour, or one of the constants below. */
    CSS_BACKGROUND,
    CSS_BACKGROUND_IMAGE, /* 1 if the element has a background image. */
    CSS_FONT_SIZE,        /* Size in pixels; if negative, a multiple of the parent's size. */
    CSS_WIDTH,            /* CSS_WIDTH through CSS_INDENT are lengths in pixels. */
    CSS_HEIGHT,
    CSS_MAX_WIDTH,
    CSS_MAX_HEIGHT,
    CSS_OFFSET_X,
    CSS_OFFSET_Y,
    CSS_MARGIN,
    CSS_INDENT,
    CSS_OVERFLOW_HIDDEN, /* 1 if overflowing content is clipped. */
    CSS_POSITIONED,      /* A CssPosition value. */
    CSS_FLOATED,
    CSS_CLIPPED,             /* 1 if the clip region is empty. */
    CSS_HIDDEN_BY_TRANSFORM, /* 1 if a transform scales the element to zero or moves it offscreen.
                              */
    CSS_RIGHT_TO_LEFT,       /* 1 or 0 for the direction, or CSS_INHERITED. */
    CSS_UNICODE_BIDI,        /* A CssBidi value. */
    CSS_OUTLOOK_HIDDEN,      /* 1 if mso-hide hides the element. */
    /* The remaining properties are flags, which no declaration clears. */
    CSS_ENLARGED, /* Padding or a minimum size makes the box larger than its width and height. */
    CSS_ASSUMES_MEDIUM_PARENT, /* CSS_FONT_SIZE is valid only if the parent's size is medium. */
    CSS_MAYBE_HIDDEN,          /* A declaration that cannot be evaluated may hide the element. */
    CSS_MAYBE_TINY,            /* Such a declaration may make the font illegibly small. */
    CSS_MAYBE_DISPLAYED,       /* Such a declaration may override "display: none". */
    CSS_PROPERTY_COUNT,
} CssProperty;

typedef enum {
    CSS_NONE,
    CSS_INLINE,
    CSS_INLINE_BLOCK,
    CSS_BLOCK,
    CSS_INLINE_FLEX, /* This value and the next also represent grid containers. */
    CSS_FLEX,
    CSS_TABLE_COLUMN,
} CssDisplay;

typedef enum {
    CSS_STATIC,
    CSS_RELATIVE,
    CSS_ABSOLUTE,
} CssPosition;

typedef enum {
    CSS_BIDI_NORMAL,
    CSS_BIDI_EMBED,
    CSS_BIDI_OVERRIDE,
} CssBidi;

constexpr double CSS_INHERITED = -1.0;
constexpr double CSS_UNKNOWN = -2.0;
constexpr double CSS_CURRENT_COLOUR = -3.0;
/* Distance in pixels beyond the viewport's edge at which content counts as offscreen. */
constexpr double CSS_OFFSCREEN_PIXELS = 500.0;

/*
 * Cascade ranks: a higher rank takes precedence. The lower bits encode specificity, then source
 * order.
 */
/* Rank of presentational attributes such as bgcolor, and of element defaults. */
constexpr guint64 CSS_RANK_HINT = 0ULL;
constexpr guint64 CSS_RANK_INLINE = 1ULL << 62;
constexpr guint64 CSS_RANK_IMPORTANT = 1ULL << 63;

typedef struct {
    guint32 present_mask; /* Bit mask of the CssProperty values that are set. */
    double values[CSS_PROPERTY_COUNT];
    guint64 ranks[CSS_PROPERTY_COUNT];
} CssDeclarations;

static inline bool css_has_property(const CssDeclarations *declarations, CssProperty property)
{
    return (declarations->present_mask >> property & 1) != 0;
}

static inline double css_get_value(const CssDeclarations *declarations, CssProperty property,
                                   double default_value)
{
    return css_has_property(declarations, property) ? declarations->values[property]
                                                    : default_value;
}

/* Sets `property` to `value`, unless `value` is NAN or the existing rank exceeds `rank`. */
void css_declare(CssDeclarations *declarations, CssProperty property, double value, guint64 rank);

/* Merges each declaration of `source` into `declarations`, with `rank` ORed into its rank. */
void css_merge(CssDeclarations *declarations, const CssDeclarations *source, guint64 rank);

/*
 * Parses a declaration list such as "color: red; display: none" into `declarations`. `text` must be
 * the output of css_normalise(). Invalid declarations are ignored. `quirks` permits lengths without
 * a unit and colours without "#".
 */
void css_parse(CssDeclarations *declarations, Bytes text, guint64 rank, bool quirks);
