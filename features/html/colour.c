/* Parses and compares colours. */
#include "features/html/colour.h"

#include "features/html/css_value.h"
#include "features/util/name_index.h"

#include <math.h>
#include <stdlib.h>

// clang-format off
static const struct {
    const char *name;
    guint32 rgb;
} named_colours[] = {
    {"aliceblue", 0xf0f8ff}, {"antiquewhite", 0xfaebd7}, {"aqua", 0x00ffff},
    {"aquamarine", 0x7fffd4}, {"azure", 0xf0ffff}, {"beige", 0xf5f5dc}, {"bisque", 0xffe4c4},
    {"black", 0x000000}, {"blanchedalmond", 0xffebcd}, {"blue", 0x0000ff}, {"blueviolet", 0x8a2be2},
    {"brown", 0xa52a2a}, {"burlywood", 0xdeb887}, {"cadetblue", 0x5f9ea0}, {"chartreuse", 0x7fff00},
    {"chocolate", 0xd2691e}, {"coral", 0xff7f50}, {"cornflowerblue", 0x6495ed},
    {"cornsilk", 0xfff8dc}, {"crimson", 0xdc143c}, {"cyan", 0x00ffff}, {"darkblue", 0x00008b},
    {"darkcyan", 0x008b8b}, {"darkgoldenrod", 0xb8860b}, {"darkgray", 0xa9a9a9},
    {"darkgreen", 0x006400}, {"darkgrey", 0xa9a9a9}, {"darkkhaki", 0xbdb76b},
    {"darkmagenta", 0x8b008b}, {"darkolivegreen", 0x556b2f}, {"darkorange", 0xff8c00},
    {"darkorchid", 0x9932cc}, {"darkred", 0x8b0000}, {"darksalmon", 0xe9967a},
    {"darkseagreen", 0x8fbc8f}, {"darkslateblue", 0x483d8b}, {"darkslategray", 0x2f4f4f},
    {"darkslategrey", 0x2f4f4f}, {"darkturquoise", 0x00ced1}, {"darkviolet", 0x9400d3},
    {"deeppink", 0xff1493}, {"deepskyblue", 0x00bfff}, {"dimgray", 0x696969}, {"dimgrey", 0x696969},
    {"dodgerblue", 0x1e90ff}, {"firebrick", 0xb22222}, {"floralwhite", 0xfffaf0},
    {"forestgreen", 0x228b22}, {"fuchsia", 0xff00ff}, {"gainsboro", 0xdcdcdc},
    {"ghostwhite", 0xf8f8ff}, {"gold", 0xffd700}, {"goldenrod", 0xdaa520}, {"gray", 0x808080},
    {"green", 0x008000}, {"greenyellow", 0xadff2f}, {"grey", 0x808080}, {"honeydew", 0xf0fff0},
    {"hotpink", 0xff69b4}, {"indianred", 0xcd5c5c}, {"indigo", 0x4b0082}, {"ivory", 0xfffff0},
    {"khaki", 0xf0e68c}, {"lavender", 0xe6e6fa}, {"lavenderblush", 0xfff0f5},
    {"lawngreen", 0x7cfc00}, {"lemonchiffon", 0xfffacd}, {"lightblue", 0xadd8e6},
    {"lightcoral", 0xf08080}, {"lightcyan", 0xe0ffff}, {"lightgoldenrodyellow", 0xfafad2},
    {"lightgray", 0xd3d3d3}, {"lightgreen", 0x90ee90}, {"lightgrey", 0xd3d3d3},
    {"lightpink", 0xffb6c1}, {"lightsalmon", 0xffa07a}, {"lightseagreen", 0x20b2aa},
    {"lightskyblue", 0x87cefa}, {"lightslategray", 0x778899}, {"lightslategrey", 0x778899},
    {"lightsteelblue", 0xb0c4de}, {"lightyellow", 0xffffe0}, {"lime", 0x00ff00},
    {"limegreen", 0x32cd32}, {"linen", 0xfaf0e6}, {"magenta", 0xff00ff}, {"maroon", 0x800000},
    {"mediumaquamarine", 0x66cdaa}, {"mediumblue", 0x0000cd}, {"mediumorchid", 0xba55d3},
    {"mediumpurple", 0x9370db}, {"mediumseagreen", 0x3cb371}, {"mediumslateblue", 0x7b68ee},
    {"mediumspringgreen", 0x00fa9a}, {"mediumturquoise", 0x48d1cc}, {"mediumvioletred", 0xc71585},
    {"midnightblue", 0x191970}, {"mintcream", 0xf5fffa}, {"mistyrose", 0xffe4e1},
    {"moccasin", 0xffe4b5}, {"navajowhite", 0xffdead}, {"navy", 0x000080}, {"oldlace", 0xfdf5e6},
    {"olive", 0x808000}, {"olivedrab", 0x6b8e23}, {"orange", 0xffa500}, {"orangered", 0xff4500},
    {"orchid", 0xda70d6}, {"palegoldenrod", 0xeee8aa}, {"palegreen", 0x98fb98},
    {"paleturquoise", 0xafeeee}, {"palevioletred", 0xdb7093}, {"papayawhip", 0xffefd5},
    {"peachpuff", 0xffdab9}, {"peru", 0xcd853f}, {"pink", 0xffc0cb}, {"plum", 0xdda0dd},
    {"powderblue", 0xb0e0e6}, {"purple", 0x800080}, {"rebeccapurple", 0x663399}, {"red", 0xff0000},
    {"rosybrown", 0xbc8f8f}, {"royalblue", 0x4169e1}, {"saddlebrown", 0x8b4513},
    {"salmon", 0xfa8072}, {"sandybrown", 0xf4a460}, {"seagreen", 0x2e8b57}, {"seashell", 0xfff5ee},
    {"sienna", 0xa0522d}, {"silver", 0xc0c0c0}, {"skyblue", 0x87ceeb}, {"slateblue", 0x6a5acd},
    {"slategray", 0x708090}, {"slategrey", 0x708090}, {"snow", 0xfffafa}, {"springgreen", 0x00ff7f},
    {"steelblue", 0x4682b4}, {"tan", 0xd2b48c}, {"teal", 0x008080}, {"thistle", 0xd8bfd8},
    {"tomato", 0xff6347}, {"turquoise", 0x40e0d0}, {"violet", 0xee82ee}, {"wheat", 0xf5deb3},
    {"white", 0xffffff}, {"whitesmoke", 0xf5f5f5}, {"window", 0xffffff}, {"windowtext", 0x000000},
    {"yellow", 0xffff00}, {"yellowgreen", 0x9acd32},
};
// clang-format on

[[nodiscard]] static bool parse_name(Bytes text, guint32 *colour)
{
    static NameIndex index = NAME_INDEX(named_colours);
    int row = name_index_find(&index, text);
    *colour = row < 0 ? 0 : COLOUR_BLACK | named_colours[row].rgb;
    return row >= 0 || bytes_equal(text, "transparent");
}

bool colour_parse_hex(Bytes digits, guint32 *colour)
{
    if (digits.size != 3 && digits.size != 4 && digits.size != 6 && digits.size != 8)
        return false;
    guint32 value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (!g_ascii_isxdigit(digits.data[i]))
            return false;
        guint32 digit = (guint32)g_ascii_xdigit_value(digits.data[i]);
        value = digits.size <= 4 ? value << 8 | digit * 17 : value << 4 | digit;
    }
    *colour = digits.size % 4 ? COLOUR_BLACK | value : value >> 8 | value << 24;
    return true;
}

static guint32 fraction_to_byte(double fraction)
{
    return (guint32)(CLAMP(fraction, 0, 1) * 255 + 0.5);
}

/* Converts `hsl` to one RGB channel, as in CSS Color 4, section 7.1. */
static double compute_hsl_channel(const double hsl[3], int phase)
{
    double k = fmod(phase + fmod(hsl[0], 360) / 30 + 12, 12);
    return hsl[2] - hsl[1] * MIN(hsl[2], 1 - hsl[2]) * fmax(-1, fmin(fmin(k - 3, 9 - k), 1));
}

[[nodiscard]] static bool parse_function(Bytes text, guint32 *colour)
{
    bool is_hsl = bytes_has_prefix(text, "hsl");
    double values[4] = {0, 0, 0, 1};
    guint count = 0;
    if (!bytes_is_in_list(bytes_split(&text, '('), "rgb rgba hsl hsla"))
        return false;
    while (text.size && text.data[0] != ')') {
        double number;
        if (!css_consume_number(&text, &number)) {
            if (!g_ascii_isspace(text.data[0]) && !strchr(",/%", text.data[0]))
                return false;
            text = bytes_skip(text, 1);
            continue;
        }
        if (count == G_N_ELEMENTS(values))
            return false;
        if (is_hsl && count == 0 && bytes_has_prefix(text, "deg"))
            text = bytes_skip(text, strlen("deg"));
        double full_scale = count == 3 ? 1 : !is_hsl ? 255 : count ? 100 : 1;
        values[count++] = number / (bytes_has_prefix(text, "%") ? 100 : full_scale);
    }
    *colour = fraction_to_byte(values[3]);
    for (int i = 0; i < 3; i++)
        *colour =
            *colour << 8 |
            fraction_to_byte(is_hsl ? compute_hsl_channel(values, (12 - 4 * i) % 12) : values[i]);
    return count >= 3 && text.size <= 1;
}

bool colour_parse(Bytes text, guint32 *colour)
{
    if (bytes_has_prefix(text, "#"))
        return colour_parse_hex(bytes_skip(text, 1), colour);
    if (bytes_has_prefix(text, "rgb") || bytes_has_prefix(text, "hsl"))
        return parse_function(text, colour);
    return parse_name(text, colour);
}

/* Implements the HTML standard's "rules for parsing a legacy colour value". */
bool colour_parse_legacy(Bytes text, guint32 *colour)
{
    text = bytes_get_prefix(bytes_trim(text), 128);
    if (text.size == 0 || bytes_equal(text, "transparent"))
        return false;
    if (parse_name(text, colour) ||
        (text.size == 4 && text.data[0] == '#' && colour_parse(text, colour)))
        return true;
    text = bytes_skip(text, text.data[0] == '#');
    int digits[132] = {0};
    for (size_t i = 0; i < text.size; i++)
        digits[i] = MAX(g_ascii_xdigit_value(text.data[i]), 0);
    size_t width = MAX((text.size + 2) / 3, 1);
    size_t skip = width > 8 ? width - 8 : 0;
    while (width - skip > 2 && !digits[skip] && !digits[width + skip] && !digits[2 * width + skip])
        skip++;
    *colour = 0xff;
    for (const int *cursor = digits + skip; cursor < digits + 3 * width; cursor += width)
        *colour = *colour << 8 | (guint32)(width == 1 ? cursor[0] : cursor[0] * 16 + cursor[1]);
    return true;
}

static int get_channel(guint32 colour, int shift)
{
    return (int)(colour >> shift & 0xff);
}

guint32 colour_blend(guint32 top, guint32 bottom)
{
    int alpha = get_channel(top, 24);
    guint32 blend = COLOUR_BLACK;
    for (int shift = 0; shift < 24; shift += 8)
        blend |= (guint32)(get_channel(top, shift) * alpha +
                           get_channel(bottom, shift) * (255 - alpha)) /
                     255
                 << shift;
    return blend;
}

/* The channel weights approximate perceptual sensitivity: highest for green, lowest for blue. */
double colour_compute_distance(guint32 first, guint32 second)
{
    return 0.3 * abs(get_channel(first, 16) - get_channel(second, 16)) +
           0.5 * abs(get_channel(first, 8) - get_channel(second, 8)) +
           0.2 * abs(get_channel(first, 0) - get_channel(second, 0));
}
