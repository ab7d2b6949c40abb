/* Parses CSS declarations. A valid but unsupported value never marks text as hidden. */
#include "features/html/css.h"

#include "features/html/colour.h"
#include "features/html/css_value.h"
#include "features/util/name_index.h"

#include <math.h>

constexpr double VIEWPORT_WIDTH = 800.0;
/* A percentage height usually computes to auto, so it is taken from a large base. */
constexpr double PERCENTAGE_HEIGHT_BASE = 10000.0;
constexpr double LARGE_FONT_SIZE = 1024.0;

#define FONT_SIZE_KEYWORDS                                                                         \
    "medium small large x-small x-large xx-small xx-large xxx-large math -webkit-xxx-large"
#define FONT_STYLE_KEYWORDS                                                                        \
    "normal bold italic oblique bolder lighter small-caps condensed expanded semi-condensed "      \
    "semi-expanded extra-condensed extra-expanded ultra-condensed ultra-expanded"
#define BACKGROUND_KEYWORDS                                                                        \
    "none no-repeat repeat repeat-x repeat-y center top left right bottom scroll fixed local "     \
    "space round auto cover contain border-box padding-box content-box text"
#define SYSTEM_COLOURS                                                                             \
    "canvas canvastext linktext visitedtext activetext buttonface buttontext buttonborder field "  \
    "fieldtext highlight highlighttext selecteditem selecteditemtext mark marktext graytext "      \
    "accentcolor "                                                                                 \
    "accentcolortext activeborder activecaption appworkspace background buttonhighlight "          \
    "buttonshadow captiontext "                                                                    \
    "inactiveborder inactivecaption inactivecaptiontext infobackground infotext menu menutext "    \
    "scrollbar "                                                                                   \
    "threeddarkshadow threedface threedhighlight threedlightshadow threedshadow windowframe "      \
    "-webkit-link"
#define UNSUPPORTED_FUNCTIONS                                                                      \
    "var env attr if round mod rem abs sign pow sqrt hypot log exp sin cos tan calc-size "         \
    "progress sibling-index sibling-count anchor anchor-size"

/* Parses a property's value. Returns NAN if it is invalid or unsupported. */
typedef double (*ValueParser)(Bytes value);

// clang-format off
static const struct {
    const char *name;
    CssDisplay display;
} display_keywords[] = {
    {"none", CSS_NONE}, {"inline", CSS_INLINE}, {"contents", CSS_INLINE}, {"initial", CSS_INLINE},
    {"unset", CSS_INLINE}, {"ruby", CSS_INLINE}, {"ruby-text", CSS_INLINE}, {"math", CSS_INLINE},
    {"inline-block", CSS_INLINE_BLOCK}, {"inline-table", CSS_INLINE_BLOCK}, {"block", CSS_BLOCK},
    {"flow", CSS_BLOCK}, {"flow-root", CSS_BLOCK}, {"list-item", CSS_BLOCK}, {"table", CSS_BLOCK},
    {"table-cell", CSS_BLOCK}, {"table-row", CSS_BLOCK}, {"table-row-group", CSS_BLOCK},
    {"table-header-group", CSS_BLOCK}, {"table-footer-group", CSS_BLOCK},
    {"table-caption", CSS_BLOCK}, {"table-column", CSS_TABLE_COLUMN},
    {"table-column-group", CSS_TABLE_COLUMN}, {"flex", CSS_FLEX}, {"grid", CSS_FLEX},
    {"-webkit-box", CSS_FLEX}, {"-webkit-flex", CSS_FLEX}, {"inline-flex", CSS_INLINE_FLEX},
    {"inline-grid", CSS_INLINE_FLEX}, {"-webkit-inline-box", CSS_INLINE_FLEX},
    {"-webkit-inline-flex", CSS_INLINE_FLEX},
};
// clang-format on

static double parse_display(Bytes value)
{
    static NameIndex index = NAME_INDEX(display_keywords);
    int row = name_index_find(&index, value);
    if (row >= 0)
        return display_keywords[row].display;
    /* The two-keyword syntax has an outer and an inner display type, in either order. */
    Bytes first = css_split(&value, ' ');
    bool is_outer_first = bytes_is_in_list(first, "block inline");
    Bytes outer = is_outer_first ? first : bytes_trim(value);
    Bytes inner = is_outer_first ? bytes_trim(value) : first;
    if (!bytes_is_in_list(outer, "block inline") ||
        !bytes_is_in_list(inner, "flow flow-root table flex grid ruby list-item"))
        return NAN;
    if (bytes_is_in_list(inner, "flex grid"))
        return bytes_equal(outer, "block") ? CSS_FLEX : CSS_INLINE_FLEX;
    return bytes_equal(outer, "block")  ? CSS_BLOCK
           : bytes_equal(inner, "flow") ? CSS_INLINE
                                        : CSS_INLINE_BLOCK;
}

/* Returns 1 if `value` is in `true_keywords`, 0 if it is in `false_keywords`, or else NAN. */
static double parse_boolean(Bytes value, const char *true_keywords, const char *false_keywords)
{
    return bytes_is_in_list(value, true_keywords)    ? true
           : bytes_is_in_list(value, false_keywords) ? false
                                                     : NAN;
}

static double parse_visibility(Bytes value)
{
    return parse_boolean(value, "hidden collapse", "visible initial");
}

static double parse_opacity(Bytes value)
{
    double fraction;
    return css_parse_fraction(value, &fraction) ? CLAMP(fraction, 0, 1) : NAN;
}

/* Returns whether `value` is a colour function that is valid, but that colour_parse() rejects. */
static bool is_unsupported_colour_function(Bytes value)
{
    Bytes name = bytes_split(&value, '(');
    if (bytes_is_in_list(name, "rgb rgba hsl hsla"))
        return bytes_find(value, "(") || bytes_find(value, "none") || bytes_find(value, "from ") ||
               bytes_find(value, "turn") || bytes_find(value, "rad");
    return bytes_is_in_list(name, "hwb lab lch oklab oklch color color-mix light-dark");
}

static double parse_colour(Bytes value)
{
    guint32 colour;
    if (colour_parse(value, &colour))
        return colour;
    if (bytes_equal(value, "inherit") || bytes_equal(value, "unset"))
        return CSS_INHERITED;
    if (bytes_equal(value, "currentcolor"))
        return CSS_CURRENT_COLOUR;
    return (css_is_function(value) ? is_unsupported_colour_function(value)
                                   : bytes_is_in_list(value, SYSTEM_COLOURS))
               ? CSS_UNKNOWN
               : NAN;
}

/* Returns the length `value` in pixels, or NAN. Only a function may be negative, which means 0. */
static double parse_non_negative_length(Bytes value, double em, double percentage_base)
{
    double pixels;
    if (!css_parse_length(value, em, percentage_base, &pixels))
        return NAN;
    return pixels >= 0 ? pixels : css_is_function(value) ? 0 : NAN;
}

static double compute_font_size(Bytes value, double parent_size)
{
    return parse_non_negative_length(value, parent_size, parent_size);
}

/* Returns a size that is proportional to the parent's size as a negative multiple. */
static double parse_font_size(Bytes value)
{
    double pixels = compute_font_size(value, CSS_MEDIUM_FONT_SIZE);
    if (isnan(pixels))
        return bytes_is_in_list(value, "inherit unset smaller larger") ? -1
               : bytes_is_in_list(value, FONT_SIZE_KEYWORDS)           ? CSS_MEDIUM_FONT_SIZE
                                                                       : NAN;
    Bytes suffix = bytes_skip(value, value.size - MIN(value.size, 2));
    if (bytes_equal(suffix, "px") || bytes_equal(suffix, "pt"))
        return pixels;
    double multiple = pixels / CSS_MEDIUM_FONT_SIZE;
    return fabs(compute_font_size(value, LARGE_FONT_SIZE) / LARGE_FONT_SIZE - multiple) < 1e-9
               ? -multiple
               : pixels;
}

/* Parses the font shorthand, which requires a size and a family. A unitless number is a weight. */
static double parse_font(Bytes value)
{
    if (bytes_is_in_list(value, "caption icon menu message-box small-caption status-bar"))
        return CSS_MEDIUM_FONT_SIZE;
    while (value.size) {
        Bytes word = css_split(&value, ' ');
        Bytes size = css_split(&word, '/');
        Bytes unit = size;
        double number;
        bool is_number = css_consume_number(&unit, &number);
        if (is_number ? unit.size || number == 0
                      : size.size && !bytes_is_in_list(size, FONT_STYLE_KEYWORDS))
            return value.size || bytes_equal(size, "inherit") ? parse_font_size(size) : NAN;
    }
    return NAN;
}

static double parse_size(Bytes value, double percentage_base)
{
    double pixels = parse_non_negative_length(value, CSS_MEDIUM_FONT_SIZE, percentage_base);
    return isnan(pixels) &&
                   bytes_is_in_list(value, "auto none min-content max-content fit-content stretch "
                                           "-webkit-fill-available -webkit-fit-content "
                                           "-webkit-min-content -webkit-max-content")
               ? INFINITY
               : pixels;
}

static double parse_width(Bytes value)
{
    return parse_size(value, VIEWPORT_WIDTH);
}

static double parse_height(Bytes value)
{
    return parse_size(value, PERCENTAGE_HEIGHT_BASE);
}

/* Parses padding or a minimum size. Returns 1 if it may be positive. */
static double parse_enlargement(Bytes value)
{
    for (size_t i = 0; i < value.size; i++)
        if (value.data[i] >= '1' && value.data[i] <= '9')
            return true;
    return false;
}

static double parse_offset(Bytes value)
{
    double pixels;
    return css_parse_length(value, CSS_MEDIUM_FONT_SIZE, VIEWPORT_WIDTH, &pixels) ? pixels
           : bytes_equal(value, "auto")                                           ? 0
                                                                                  : NAN;
}

static double parse_opposite_offset(Bytes value)
{
    return VIEWPORT_WIDTH - parse_offset(value);
}

/* Returns the most negative margin, because only those can move an element offscreen. */
static double parse_margin(Bytes value)
{
    if (!bytes_find_byte(value, '-'))
        return NAN;
    double min_offset = 0;
    while (value.size)
        min_offset = fmin(min_offset, parse_offset(css_split(&value, ' ')));
    return min_offset;
}

static double parse_overflow(Bytes value)
{
    static const char clipping_keywords[] = "hidden clip auto scroll overlay";
    double horizontal = parse_boolean(css_split(&value, ' '), clipping_keywords, "visible");
    double vertical =
        value.size ? parse_boolean(bytes_trim(value), clipping_keywords, "visible") : 0;
    return isnan(horizontal + vertical) ? NAN : horizontal + vertical > 0;
}

static double parse_position(Bytes value)
{
    return bytes_is_in_list(value, "absolute fixed")
               ? CSS_ABSOLUTE
               : parse_boolean(value, "relative", "static sticky");
}

static double parse_float(Bytes value)
{
    return parse_boolean(value, "left right inline-start inline-end", "none");
}

static double parse_direction(Bytes value)
{
    return parse_boolean(value, "rtl", "ltr initial");
}

static double parse_unicode_bidi(Bytes value)
{
    return bytes_is_in_list(value, "bidi-override isolate-override")
               ? CSS_BIDI_OVERRIDE
               : parse_boolean(value, "embed isolate plaintext", "normal");
}

static double parse_mso_hide(Bytes value)
{
    return parse_boolean(value, "all screen", "none");
}

/* Parses up to four numeric arguments of a CSS function into `numbers`. Returns their count. */
static guint read_arguments(Bytes value, double numbers[4])
{
    guint count = 0;
    for (bytes_split(&value, '('); value.size && value.data[0] != ')' && count < 4;) {
        if (css_consume_number(&value, &numbers[count]))
            count++;
        else
            value = bytes_skip(value, 1);
    }
    return count;
}

static double parse_clip(Bytes value)
{
    double edges[4];
    guint count = read_arguments(value, edges);
    if (bytes_has_prefix(value, "rect("))
        return count == 4 && (edges[2] - edges[0] <= 1 || edges[1] - edges[3] <= 1);
    if (bytes_has_prefix(value, "inset("))
        return count && edges[0] >= (count == 1 ? 50 : 100) && bytes_find(value, "%");
    if (bytes_has_prefix(value, "circle("))
        return count && edges[0] == 0;
    return bytes_is_in_list(bytes_split(&value, '('),
                            "auto none ellipse polygon path shape xywh url margin-box "
                            "border-box padding-box content-box fill-box stroke-box view-box")
               ? false
               : NAN;
}

static double parse_transform(Bytes value)
{
    double numbers[4];
    guint count = read_arguments(value, numbers);
    for (guint i = 0; i < count; i++)
        if (bytes_has_prefix(value, "scale")
                ? fabs(numbers[i]) < 0.1
                : bytes_has_prefix(value, "translate") && numbers[i] < -CSS_OFFSCREEN_PIXELS)
            return true;
    static const char *const prefixes[] = {"none", "scale",  "translate",  "rotate",
                                           "skew", "matrix", "perspective"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (bytes_has_prefix(value, prefixes[i]))
            return i == 0 || count ? false : NAN;
    return NAN;
}

static bool has_image(Bytes value)
{
    return bytes_find_byte(value, '(') &&
           (bytes_find(value, "url(") || bytes_find(value, "gradient(") ||
            bytes_find(value, "var(") || bytes_find(value, "image-set("));
}

static double parse_background_image(Bytes value)
{
    return has_image(value) ? true : bytes_equal(value, "none") ? false : NAN;
}

/* Returns the colour in a background shorthand, or 0 (transparent) if it has none. */
static double parse_background(Bytes value)
{
    if (has_image(value))
        return 0;
    double colour = 0;
    while (value.size) {
        Bytes word = css_split(&value, ' ');
        if (word.size == 0 ||
            (word.data[0] != '#' &&
             (bytes_is_in_list(word, BACKGROUND_KEYWORDS) || !isnan(parse_offset(word)) ||
              (!css_is_function(word) && bytes_count_until(word, ",/") < word.size))))
            continue;
        if (isnan(colour = parse_colour(word)))
            break;
    }
    return colour;
}

typedef enum : unsigned {
    /* In quirks mode, the value may be a length without a unit, or a colour without "#". */
    QUIRKY_LENGTH = 1 << 0,
    QUIRKY_COLOUR = 1 << 1,
    /* A value that cannot be evaluated may hide the text without any other declaration. */
    MAY_HIDE = 1 << 2,
} PropertyFlags;

typedef struct {
    const char *name;
    ValueParser parse;
    /* Replaces a CSS-wide keyword or an unsupported function. NAN ignores the declaration. */
    double neutral_value;
    CssProperty property;
    PropertyFlags flags;
} PropertyDefinition;

static const PropertyDefinition properties[] = {
    {"background", parse_background, 0, CSS_BACKGROUND, 0},
    {"background-color", parse_colour, CSS_UNKNOWN, CSS_BACKGROUND, QUIRKY_COLOUR},
    {"background-image", parse_background_image, false, CSS_BACKGROUND_IMAGE, 0},
    {"clip", parse_clip, false, CSS_CLIPPED, 0},
    {"clip-path", parse_clip, false, CSS_CLIPPED, 0},
    {"color", parse_colour, CSS_UNKNOWN, CSS_COLOUR, QUIRKY_COLOUR},
    {"direction", parse_direction, CSS_INHERITED, CSS_RIGHT_TO_LEFT, 0},
    {"display", parse_display, CSS_BLOCK, CSS_DISPLAY, MAY_HIDE},
    {"float", parse_float, false, CSS_FLOATED, 0},
    {"font", parse_font, CSS_MEDIUM_FONT_SIZE, CSS_FONT_SIZE, 0},
    {"font-size", parse_font_size, CSS_MEDIUM_FONT_SIZE, CSS_FONT_SIZE, QUIRKY_LENGTH | MAY_HIDE},
    {"height", parse_height, INFINITY, CSS_HEIGHT, QUIRKY_LENGTH},
    {"left", parse_offset, 0, CSS_OFFSET_X, QUIRKY_LENGTH},
    {"margin", parse_margin, NAN, CSS_MARGIN, QUIRKY_LENGTH},
    {"margin-left", parse_margin, NAN, CSS_MARGIN, QUIRKY_LENGTH},
    {"margin-top", parse_margin, NAN, CSS_MARGIN, QUIRKY_LENGTH},
    {"max-height", parse_height, INFINITY, CSS_MAX_HEIGHT, QUIRKY_LENGTH},
    {"max-width", parse_width, INFINITY, CSS_MAX_WIDTH, QUIRKY_LENGTH},
    {"min-height", parse_enlargement, NAN, CSS_ENLARGED, 0},
    {"min-width", parse_enlargement, NAN, CSS_ENLARGED, 0},
    {"mso-hide", parse_mso_hide, NAN, CSS_OUTLOOK_HIDDEN, 0},
    {"opacity", parse_opacity, 1, CSS_OPACITY, MAY_HIDE},
    {"overflow", parse_overflow, false, CSS_OVERFLOW_HIDDEN, 0},
    {"overflow-x", parse_overflow, false, CSS_OVERFLOW_HIDDEN, 0},
    {"overflow-y", parse_overflow, false, CSS_OVERFLOW_HIDDEN, 0},
    {"padding", parse_enlargement, NAN, CSS_ENLARGED, 0},
    {"padding-bottom", parse_enlargement, NAN, CSS_ENLARGED, 0},
    {"padding-right", parse_enlargement, NAN, CSS_ENLARGED, 0},
    {"position", parse_position, CSS_STATIC, CSS_POSITIONED, 0},
    {"right", parse_opposite_offset, 0, CSS_OFFSET_X, QUIRKY_LENGTH},
    {"text-indent", parse_offset, 0, CSS_INDENT, QUIRKY_LENGTH},
    {"top", parse_offset, 0, CSS_OFFSET_Y, QUIRKY_LENGTH},
    {"transform", parse_transform, false, CSS_HIDDEN_BY_TRANSFORM, 0},
    {"unicode-bidi", parse_unicode_bidi, CSS_BIDI_NORMAL, CSS_UNICODE_BIDI, 0},
    {"visibility", parse_visibility, CSS_INHERITED, CSS_INVISIBLE, MAY_HIDE},
    {"width", parse_width, INFINITY, CSS_WIDTH, QUIRKY_LENGTH},
};
static_assert(CSS_PROPERTY_COUNT <= 32);

static bool has_unsupported_function(Bytes value)
{
    while (value.size) {
        Bytes name = css_consume_name(&value);
        if (bytes_has_prefix(value, "(") && bytes_is_in_list(name, UNSUPPORTED_FUNCTIONS))
            return true;
        value = bytes_skip(value, 1);
    }
    return false;
}

static bool is_missing_unit(Bytes value)
{
    double number;
    return g_ascii_isdigit(bytes_get_end(value)[-1]) && css_consume_number(&value, &number) &&
           value.size == 0 && number != 0;
}

/* Returns the value of a declaration whose `text` the property's parser rejected, or NAN. */
static double parse_fallback(CssDeclarations *declarations, const PropertyDefinition *definition,
                             Bytes text, bool quirks)
{
    guint32 colour;
    if (quirks && definition->flags & QUIRKY_COLOUR && text.size % 3 == 0 &&
        colour_parse_hex(text, &colour))
        return colour;
    if (isnan(definition->neutral_value) ||
        bytes_is_in_list(text, "inherit initial unset revert revert-layer"))
        return definition->neutral_value;
    if (!has_unsupported_function(text))
        return NAN;
    if (definition->flags & MAY_HIDE)
        css_declare(declarations, CSS_MAYBE_HIDDEN, true, 0);
    return definition->neutral_value;
}

static void parse_declaration(CssDeclarations *declarations, const PropertyDefinition *definition,
                              Bytes text, guint64 rank, bool quirks)
{
    if (!quirks && definition->flags & QUIRKY_LENGTH && is_missing_unit(text))
        return;
    double value = definition->parse(text);
    if (isnan(value))
        value = parse_fallback(declarations, definition, text, quirks);
    if (isnan(value) || (definition->property == CSS_ENLARGED && value == 0))
        return;
    css_declare(declarations, definition->property, value, rank);
    if (definition->parse == parse_background)
        css_declare(declarations, CSS_BACKGROUND_IMAGE, has_image(text), rank);
    /* A function may mix absolute and relative units, as in "calc(1em - 16px)". */
    if (definition->parse == parse_font_size && value >= 0 && css_is_function(text) &&
        compute_font_size(text, LARGE_FONT_SIZE) > value)
        css_declare(declarations, CSS_ASSUMES_MEDIUM_PARENT, true, 0);
}

void css_declare(CssDeclarations *declarations, CssProperty property, double value, guint64 rank)
{
    if (isnan(value) ||
        (css_has_property(declarations, property) && declarations->ranks[property] > rank))
        return;
    declarations->present_mask |= 1U << property;
    declarations->values[property] = value;
    declarations->ranks[property] = rank;
}

void css_merge(CssDeclarations *declarations, const CssDeclarations *source, guint64 rank)
{
    for (guint32 remaining_mask = source->present_mask; remaining_mask;
         remaining_mask &= remaining_mask - 1) {
        CssProperty property = (CssProperty)__builtin_ctz(remaining_mask);
        css_declare(declarations, property, source->values[property],
                    source->ranks[property] | rank);
    }
}

void css_parse(CssDeclarations *declarations, Bytes text, guint64 rank, bool quirks)
{
    static NameIndex index = NAME_INDEX(properties);
    while (text.size) {
        /* Most declarations have no string or bracket, so the first ";" ends them. */
        Bytes rest = bytes_get_prefix(text, bytes_count_until(text, ";\\\"'([{"));
        if (rest.size == text.size || text.data[rest.size] == ';')
            text = bytes_skip(text, rest.size + 1);
        else
            rest = css_split(&text, ';');
        int row = name_index_find(&index, bytes_trim(bytes_split(&rest, ':')));
        if (row < 0)
            continue;
        Bytes value = bytes_trim(bytes_split(&rest, '!'));
        bool is_important = bytes_equal(bytes_trim(rest), "important");
        if (value.size == 0 || (rest.size && !is_important))
            continue;
        parse_declaration(declarations, &properties[row], value,
                          rank | (is_important ? CSS_RANK_IMPORTANT : 0), quirks);
    }
}
