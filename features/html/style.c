/* Computes inherited styles and detects the CSS techniques that hide text. */
#include "features/html/style.h"

#include "features/html/colour.h"
#include "features/html/css_value.h"

#include <math.h>

/* Text below these font size, contrast and opacity thresholds is treated as illegible. */
constexpr double MIN_FONT_SIZE = 3.0;
constexpr double MIN_CONTRAST = 26.0;
constexpr double MIN_OPACITY = 0.1;
constexpr guint32 LINK_COLOUR = 0xff0000eeU;
constexpr double MAX_OFFSET_X = 5000.0;
/* Sizes in pixels of a clipping box that shows no legible text, and at most a fragment of it. */
constexpr double MAX_ILLEGIBLE_BOX_SIZE = 8.0;
constexpr double MAX_FRAGMENT_BOX_SIZE = 24.0;
constexpr int MAX_BIDI_LEVEL = 6;
/* The properties that can hide an element by its geometry. */
constexpr guint32 GEOMETRY_MASK = 1U << CSS_OVERFLOW_HIDDEN | 1U << CSS_POSITIONED |
                                  1U << CSS_CLIPPED | 1U << CSS_HIDDEN_BY_TRANSFORM |
                                  1U << CSS_MARGIN | 1U << CSS_INDENT;

const Style style_initial = {.font_size = CSS_MEDIUM_FONT_SIZE,
                             .opacity = 1,
                             .colour = COLOUR_BLACK,
                             .background = COLOUR_WHITE,
                             .display = CSS_BLOCK};

static void declare_hint(CssDeclarations *declarations, CssProperty property, double value)
{
    css_declare(declarations, property, value, CSS_RANK_HINT);
}

static void declare_colour_hint(CssDeclarations *declarations, CssProperty property, Bytes value)
{
    guint32 colour;
    if (value.size && colour_parse_legacy(value, &colour))
        declare_hint(declarations, property, colour);
}

static void declare_size_hint(CssDeclarations *declarations, CssProperty property, Bytes value)
{
    double pixels;
    if (css_consume_number(&value, &pixels) && !bytes_has_prefix(value, "%"))
        declare_hint(declarations, property, pixels);
}

static void declare_direction_hints(CssDeclarations *declarations, Bytes direction)
{
    if (!bytes_is_in_list(direction, "ltr rtl auto"))
        return;
    declare_hint(declarations, CSS_RIGHT_TO_LEFT, bytes_equal(direction, "rtl"));
    declare_hint(declarations, CSS_UNICODE_BIDI, CSS_BIDI_EMBED);
}

void style_declare_hints(CssDeclarations *declarations, const HtmlToken *tag, bool quirks)
{
    HtmlTag name = tag->kind->tag;
    if (html_token_has_attribute(tag, ATTRIBUTE_HIDDEN) ||
        (name == TAG_DIALOG && !html_token_has_attribute(tag, ATTRIBUTE_OPEN)))
        declare_hint(declarations, CSS_DISPLAY, CSS_NONE);
    if (name == TAG_BODY || tag->kind->flags & HTML_TABULAR) {
        declare_colour_hint(declarations, CSS_BACKGROUND,
                            html_token_get_attribute(tag, ATTRIBUTE_BGCOLOR));
        if (html_token_get_attribute(tag, ATTRIBUTE_BACKGROUND).size)
            declare_hint(declarations, CSS_BACKGROUND_IMAGE, true);
    }
    if (html_token_has_attribute(tag, ATTRIBUTE_DIR))
        declare_direction_hints(declarations, html_token_get_attribute(tag, ATTRIBUTE_DIR));
    switch (name) {
    case TAG_BDO:
        declare_hint(declarations, CSS_UNICODE_BIDI, CSS_BIDI_OVERRIDE);
        break;
    case TAG_A:
        if (html_token_has_attribute(tag, ATTRIBUTE_HREF))
            declare_hint(declarations, CSS_COLOUR, LINK_COLOUR);
        break;
    case TAG_BODY:
        declare_colour_hint(declarations, CSS_COLOUR,
                            html_token_get_attribute(tag, ATTRIBUTE_TEXT));
        break;
    case TAG_FONT:
        declare_colour_hint(declarations, CSS_COLOUR,
                            html_token_get_attribute(tag, ATTRIBUTE_COLOR));
        /* Browsers render even size="0" at 10 pixels, which is legible. */
        if (html_token_get_attribute(tag, ATTRIBUTE_SIZE).size)
            declare_hint(declarations, CSS_FONT_SIZE, CSS_MEDIUM_FONT_SIZE);
        break;
    case TAG_IMG:
        declare_size_hint(declarations, CSS_WIDTH, html_token_get_attribute(tag, ATTRIBUTE_WIDTH));
        declare_size_hint(declarations, CSS_HEIGHT,
                          html_token_get_attribute(tag, ATTRIBUTE_HEIGHT));
        break;
    case TAG_TABLE:
        if (quirks)
            declare_hint(declarations, CSS_FONT_SIZE, CSS_MEDIUM_FONT_SIZE);
        break;
    case TAG_BUTTON:
    case TAG_INPUT:
    case TAG_TEXTAREA:
    case TAG_SVG:
        declare_hint(declarations, CSS_FONT_SIZE, CSS_MEDIUM_FONT_SIZE);
        declare_hint(declarations, CSS_COLOUR, CSS_UNKNOWN);
        break;
    default:
        break;
    }
}

static bool is_out_of_flow(const CssDeclarations *css)
{
    return css_get_value(css, CSS_POSITIONED, CSS_STATIC) == CSS_ABSOLUTE ||
           css_get_value(css, CSS_FLOATED, false) != 0;
}

static bool is_clipped_or_offscreen(const CssDeclarations *css)
{
    bool is_positioned = css_get_value(css, CSS_POSITIONED, CSS_STATIC) != CSS_STATIC;
    double left = css_get_value(css, CSS_OFFSET_X, 0);
    return css_get_value(css, CSS_CLIPPED, false) != 0 ||
           css_get_value(css, CSS_MARGIN, 0) < -CSS_OFFSCREEN_PIXELS ||
           (is_positioned &&
            (fmin(left, css_get_value(css, CSS_OFFSET_Y, 0)) < -CSS_OFFSCREEN_PIXELS ||
             left > MAX_OFFSET_X));
}

static void apply_geometry(Style *style, const Style *parent, const HtmlKind *kind,
                           const CssDeclarations *css)
{
    bool is_image = kind->tag == TAG_IMG;
    style->is_removed |= is_clipped_or_offscreen(css);
    /* Width and height do not apply to inline text, and a table expands to fit its content. */
    if (style->display == CSS_INLINE && !is_image && !is_out_of_flow(css) &&
        !parent->has_flex_items)
        return;
    style->is_removed |= css_get_value(css, CSS_HIDDEN_BY_TRANSFORM, false) != 0 ||
                         css_get_value(css, CSS_INDENT, 0) < -CSS_OFFSCREEN_PIXELS;
    if (!is_image &&
        (css_get_value(css, CSS_OVERFLOW_HIDDEN, false) == 0 || kind->flags & HTML_TABULAR))
        return;
    double min_size = INFINITY;
    for (CssProperty size = CSS_WIDTH; size <= CSS_MAX_HEIGHT; size++)
        min_size = MIN(min_size, css_get_value(css, size, INFINITY));
    if (is_image) {
        style->is_removed |= min_size < MIN_FONT_SIZE;
        return;
    }
    style->is_uncertain |= min_size <= MAX_FRAGMENT_BOX_SIZE;
    if (css_has_property(css, CSS_ENLARGED))
        return;
    style->is_removed |= min_size < MIN_FONT_SIZE;
    /* A size in em was computed for the medium font, so it may be larger by this factor. */
    style->is_text_clipped |=
        min_size * MAX(style->font_size / CSS_MEDIUM_FONT_SIZE, 1) <= MAX_ILLEGIBLE_BOX_SIZE;
}

static void apply_display(Style *style, const Style *parent, const CssDeclarations *css,
                          CssDisplay default_display)
{
    /* A column has no rendered content, unless its context turns it into a block. */
    if (style->display == CSS_TABLE_COLUMN)
        style->display = is_out_of_flow(css) || parent->has_flex_items ? CSS_BLOCK : CSS_NONE;
    if (style->display == CSS_FLEX || style->display == CSS_INLINE_FLEX) {
        style->has_flex_items = true;
        style->display = style->display == CSS_FLEX ? CSS_BLOCK : CSS_INLINE_BLOCK;
    }
    if (style->display == CSS_NONE && css_has_property(css, CSS_MAYBE_DISPLAYED)) {
        style->display = default_display;
        style->is_uncertain = true;
    }
    style->is_removed |= style->display == CSS_NONE;
    style->is_uncertain |= css_has_property(css, CSS_MAYBE_HIDDEN) ||
                           css_get_value(css, CSS_OUTLOOK_HIDDEN, false) != 0;
}

static void apply_font_size(Style *style, const Style *parent, const CssDeclarations *css)
{
    double size = css_get_value(css, CSS_FONT_SIZE, -1);
    style->is_font_size_uncertain =
        css_has_property(css, CSS_MAYBE_TINY) || (size < 0 && style->is_font_size_uncertain);
    if (css_has_property(css, CSS_ASSUMES_MEDIUM_PARENT) &&
        parent->font_size != CSS_MEDIUM_FONT_SIZE) {
        style->is_font_size_uncertain = true;
        size = CSS_MEDIUM_FONT_SIZE;
    }
    style->font_size = size < 0 ? MIN(-size * parent->font_size, G_MAXINT) : size;
}

/* Applies direction and unicode-bidi. Embeddings outside an override leave the text's order alone.
 */
static void apply_direction(Style *style, const CssDeclarations *css)
{
    double direction = css_get_value(css, CSS_RIGHT_TO_LEFT, CSS_INHERITED);
    if (direction != CSS_INHERITED)
        style->is_right_to_left = direction != 0;
    CssBidi bidi = (CssBidi)css_get_value(css, CSS_UNICODE_BIDI, CSS_BIDI_NORMAL);
    if (bidi == CSS_BIDI_NORMAL ||
        (style->bidi_level == 0 && (bidi != CSS_BIDI_OVERRIDE || !style->is_right_to_left)))
        return;
    style->is_bidi_override = bidi == CSS_BIDI_OVERRIDE;
    if (style->bidi_level % 2 != style->is_right_to_left)
        style->bidi_level = (guint8)(style->bidi_level < MAX_BIDI_LEVEL ? style->bidi_level + 1
                                                                        : style->bidi_level - 1);
}

static double compute_background(const CssDeclarations *css, double colour,
                                 double parent_background)
{
    double declared = css_get_value(css, CSS_BACKGROUND, CSS_INHERITED);
    declared = declared == CSS_CURRENT_COLOUR ? colour : declared;
    if (css_get_value(css, CSS_BACKGROUND_IMAGE, false) != 0 || declared == CSS_UNKNOWN)
        return CSS_UNKNOWN;
    if (declared == CSS_INHERITED || (parent_background == CSS_UNKNOWN && declared < COLOUR_BLACK))
        return parent_background;
    return declared >= COLOUR_BLACK ? declared
                                    : colour_blend((guint32)declared, (guint32)parent_background);
}

void style_compute(Style *style, const Style *parent, const HtmlKind *kind,
                   const CssDeclarations *declarations)
{
    CssDisplay default_display = kind->flags & HTML_BLOCK ? CSS_BLOCK
                                 : kind->flags & HTML_BOX ? CSS_INLINE_BLOCK
                                                          : CSS_INLINE;
    *style = *parent;
    style->display = (CssDisplay)css_get_value(declarations, CSS_DISPLAY, default_display);
    style->is_removed |= (kind->flags & HTML_NOT_RENDERED) != 0;
    style->has_flex_items = false;
    /* Templates give rows a font size of 0 for Outlook, whose cells do not inherit it. */
    style->is_font_size_uncertain &= kind->tag != TAG_TD;
    /* An element with its own box starts a paragraph, to which no enclosing override applies. */
    if (style->display != CSS_INLINE)
        style->bidi_level = 0;
    if (!declarations->present_mask)
        return;
    apply_display(style, parent, declarations, default_display);
    apply_font_size(style, parent, declarations);
    if (declarations->present_mask & GEOMETRY_MASK || kind->tag == TAG_IMG)
        apply_geometry(style, parent, kind, declarations);
    if (declarations->present_mask & (1U << CSS_RIGHT_TO_LEFT | 1U << CSS_UNICODE_BIDI))
        apply_direction(style, declarations);
    if (css_get_value(declarations, CSS_INVISIBLE, CSS_INHERITED) != CSS_INHERITED)
        style->is_invisible = declarations->values[CSS_INVISIBLE] != 0;
    style->opacity *= css_get_value(declarations, CSS_OPACITY, 1);
    double colour = css_get_value(declarations, CSS_COLOUR, CSS_INHERITED);
    if (colour != CSS_INHERITED && colour != CSS_CURRENT_COLOUR)
        style->colour = colour;
    style->background = compute_background(declarations, style->colour, parent->background);
    style->is_uncertain |= style->colour == CSS_UNKNOWN &&
                           css_get_value(declarations, CSS_BACKGROUND, 0) == CSS_CURRENT_COLOUR;
    /* A positioned element may overlap any other element, so its background is unknown. */
    if (css_get_value(declarations, CSS_POSITIONED, false) != 0 &&
        !css_has_property(declarations, CSS_BACKGROUND) &&
        css_has_property(declarations, CSS_OFFSET_Y))
        style->background = CSS_UNKNOWN;
}

CssDeclarations style_get_possible_effects(const CssDeclarations *declarations)
{
    static const HtmlKind block = {"div", TAG_DIV, HTML_BLOCK};
    CssDeclarations flags = {0};
    Style style;
    style_compute(&style, &style_initial, &block, declarations);
    if (style.font_size < MIN_FONT_SIZE)
        declare_hint(&flags, CSS_MAYBE_TINY, true);
    style.font_size = CSS_MEDIUM_FONT_SIZE;
    style.background = CSS_UNKNOWN;
    if (style.is_uncertain || style_get_text_visibility(&style) != VISIBILITY_VISIBLE)
        declare_hint(&flags, CSS_MAYBE_HIDDEN, true);
    if (css_get_value(declarations, CSS_DISPLAY, CSS_NONE) != CSS_NONE)
        declare_hint(&flags, CSS_MAYBE_DISPLAYED, true);
    return flags;
}

bool style_is_box_visible(const Style *style)
{
    return !style->is_removed && !style->is_invisible && style->opacity > MIN_OPACITY;
}

Visibility style_get_text_visibility(const Style *style)
{
    if (style->is_removed || style->is_text_clipped || style->font_size < MIN_FONT_SIZE)
        return VISIBILITY_COLLAPSED;
    if (!style_is_box_visible(style))
        return VISIBILITY_HIDDEN;
    if (style->colour == CSS_UNKNOWN)
        return VISIBILITY_VISIBLE;
    guint32 colour = (guint32)style->colour;
    double contrast = colour >> 24;
    if (style->background != CSS_UNKNOWN) {
        guint32 background = (guint32)style->background;
        contrast = colour_compute_distance(colour_blend(colour, background), background);
    }
    return contrast * style->opacity > MIN_CONTRAST ? VISIBILITY_VISIBLE : VISIBILITY_HIDDEN;
}
