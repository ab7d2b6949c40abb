/* Covers the Latin glyph names. Fonts for other scripts have a /ToUnicode CMap in practice. */
#include "features/pdf/pdf_encoding.h"

#include "features/pdf_objects/pdf_syntax.h"
#include "features/text/charset.h"

#include <uchar.h>

constexpr int PRINTABLE_COUNT = 95;
constexpr int DEFAULT_WIDTH = 556;
constexpr int COURIER_WIDTH = 600;
constexpr int FIRST_STANDARD_CODE = 0xa1;

/* StandardEncoding from FIRST_STANDARD_CODE, with spaces for the unassigned codes. */
static const char16_t standard_characters[] =
    u"¡¢£⁄¥ƒ§¤'“«‹›ﬁﬂ –†‡· ¶•‚„”»…‰ ¿ `´ˆ˜¯˘˙¨ ˚¸ ˝˛ˇ—                Æ ª    ŁØŒº     æ   ı  łøœß";

/* The words of `glyph_names` name the characters of `glyph_characters`, in the same order. */
static const char glyph_names[] =
    "space exclam quotedbl numbersign dollar percent ampersand quotesingle parenleft parenright "
    "asterisk plus comma hyphen period slash zero one two three four five six seven eight nine "
    "colon semicolon less equal greater question at bracketleft backslash bracketright "
    "asciicircum underscore grave braceleft bar braceright asciitilde "
    "quoteleft quoteright quotedblleft quotedblright quotesinglbase quotedblbase guillemotleft "
    "guillemotright endash emdash minus bullet ellipsis periodcentered exclamdown questiondown "
    "Euro sterling yen cent copyright registered trademark degree section multiply ordfeminine "
    "ordmasculine germandbls AE ae OE oe Oslash oslash Lslash lslash Eth eth Thorn thorn dotlessi "
    "ff fi fl ffi ffl nbspace nonbreakingspace sfthyphen";
static const char16_t glyph_characters[] = u" !\"#$%&'()*+,-./0123456789:;<=>?@[\\]^_`{|}~"
                                           u"‘’“”‚„«»–—-•…·¡¿€£¥¢©®™°§×ªºßÆæŒœØøŁłÐðÞþıﬀﬁﬂﬃﬄ  -";

static const char accent_names[] = "grave acute circumflex tilde macron breve dotaccent dieresis "
                                   "ring hungarumlaut caron commaaccent cedilla ogonek";
static const char16_t accent_characters[] =
    u"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0326\u0327\u0328";

/* Printable ASCII in Helvetica, Helvetica-Bold, Times-Roman and Times-Bold. */
static const guint16 standard_widths[][PRINTABLE_COUNT] = {
    {278,  278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
     556,  556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
     1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
     667,  778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
     333,  556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
     556,  556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584},
    {278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
     556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667,
     611, 778, 722, 278, 556, 722, 611, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
     667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556,
     278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584},
    {250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500,
     500, 500, 500, 500, 500, 500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611,
     556, 722, 722, 333, 389, 722, 611, 889, 722, 722, 556, 722, 667, 556, 611, 722, 722, 944, 722,
     722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500, 444, 333, 500, 500, 278, 278, 500,
     278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480, 200, 480, 541},
    {250, 333, 555, 500, 500, 1000, 833, 278,  333, 333, 500, 570, 250, 333, 250, 278,
     500, 500, 500, 500, 500, 500,  500, 500,  500, 500, 333, 333, 570, 570, 570, 500,
     930, 722, 667, 722, 722, 667,  611, 778,  778, 389, 500, 778, 667, 944, 722, 778,
     611, 778, 722, 556, 667, 722,  722, 1000, 722, 722, 667, 333, 278, 333, 581, 500,
     333, 500, 556, 444, 556, 444,  333, 500,  556, 278, 333, 556, 278, 833, 556, 500,
     556, 556, 444, 389, 333, 556,  500, 722,  500, 500, 444, 394, 220, 394, 520},
};

void pdf_encoding_fill(Bytes name, gunichar characters[256])
{
    for (guint code = 0; code < 256; code++)
        characters[code] = g_ascii_isprint(code) ? code : 0;
    if (!pdf_is_name(name, "WinAnsiEncoding MacRomanEncoding")) {
        for (guint i = 0; standard_characters[i]; i++)
            characters[FIRST_STANDARD_CODE + i] = standard_characters[i];
        return;
    }
    char codes[128];
    for (guint i = 0; i < sizeof codes; i++)
        codes[i] = (char)(128 + i);
    g_autoptr(GString) text = g_string_new(nullptr);
    const char *label = pdf_is_name(name, "MacRomanEncoding") ? "macintosh" : "windows-1252";
    charset_append(text, (Bytes){codes, sizeof codes}, bytes_from_string(label));
    const char *cursor = text->str;
    for (guint code = 128; code < 256 && *cursor; code++, cursor = g_utf8_next_char(cursor))
        characters[code] = g_utf8_get_char(cursor);
}

/* Returns the element of `characters` at the index of `name` among the words of `names`, or 0. */
static gunichar find_character(Bytes name, const char *names, const char16_t *characters)
{
    for (Bytes rest = bytes_from_string(names); rest.size; characters++) {
        Bytes word = bytes_split(&rest, ' ');
        if (word.size == name.size && memcmp(word.data, name.data, name.size) == 0)
            return *characters;
    }
    return 0;
}

/* Returns the character whose code point is the hexadecimal `digits`, or 0. */
static gunichar parse_code_point(Bytes digits)
{
    gunichar character = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (!g_ascii_isxdigit(digits.data[i]))
            return 0;
        character = character * 16 + (guint)g_ascii_xdigit_value(digits.data[i]);
    }
    return g_unichar_validate(character) ? character : 0;
}

static gunichar parse_component(Bytes name)
{
    if (name.size <= 1)
        return name.size && g_ascii_isalpha(name.data[0]) ? (gunichar)name.data[0] : 0;
    gunichar character = find_character(name, glyph_names, glyph_characters);
    if (character)
        return character;
    gunichar accent = find_character(bytes_skip(name, 1), accent_names, accent_characters);
    if (accent && g_unichar_compose((guchar)name.data[0], accent, &character))
        return character;
    if (bytes_has_prefix(name, "uni") && name.size == 7)
        return parse_code_point(bytes_skip(name, 3));
    return name.data[0] == 'u' && name.size >= 5 ? parse_code_point(bytes_skip(name, 1)) : 0;
}

/* Follows the Adobe Glyph List specification: "." starts a suffix, and "_" joins a ligature. */
void pdf_encoding_append_glyph(GString *out, const char *name)
{
    for (Bytes rest = {name, strcspn(name, ".")}; rest.size;) {
        gunichar character = parse_component(bytes_split(&rest, '_'));
        if (character)
            g_string_append_unichar(out, character);
    }
}

guint pdf_encoding_get_standard_width(Bytes name, gunichar character)
{
    if (bytes_has_prefix(name, "/courier"))
        return COURIER_WIDTH;
    guint font_index = 2 * bytes_has_prefix(name, "/times") + (bytes_find(name, "bold") != nullptr);
    return character - ' ' < PRINTABLE_COUNT ? standard_widths[font_index][character - ' ']
                                             : DEFAULT_WIDTH;
}
