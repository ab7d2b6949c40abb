/* Implements ISO 32000, sections 9.6 (simple fonts), 9.7 (composite fonts) and 9.10 (ToUnicode). */
#include "features/pdf/pdf_font.h"

#include "features/pdf/pdf_encoding.h"

#include <math.h>

constexpr int SIMPLE_CODE_COUNT = 256;
constexpr size_t MAX_CMAP_BYTES = (size_t)2 * 1024 * 1024;

/* Costs in work units. */
constexpr int FONT_COST = 30000;
constexpr int RANGE_COST = 400;
constexpr int GLYPH_NAME_BYTE_COST = 400;

/* The text or the width of the codes from `first` to `last`. */
typedef struct {
    guint first;
    guint last;
    union {
        /* The text of `first`. Its last character increases with the code. */
        gunichar characters[PDF_GLYPH_MAX_CHARACTERS];
        double width;
    };
} CodeRange;

struct PdfFont {
    GArray *texts;    /* CodeRange values, sorted by `first`. */
    GArray *widths;   /* Likewise. */
    PdfGlyph *glyphs; /* The glyph of each code of a simple font, or nullptr. */
    guint code_size;  /* In bytes. */
    bool is_unicode;  /* Codes are UTF-16 code units. */
    double default_width;
    double em_size;
};

static int compare_ranges(const void *first, const void *second)
{
    guint first_code = ((const CodeRange *)first)->first;
    guint second_code = ((const CodeRange *)second)->first;
    return (first_code > second_code) - (first_code < second_code);
}

static const CodeRange *find_range(const GArray *ranges, guint code)
{
    guint low = 0;
    for (guint high = ranges->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(ranges, CodeRange, middle).first <= code)
            low = middle + 1;
        else
            high = middle;
    }
    const CodeRange *range = low ? &g_array_index(ranges, CodeRange, low - 1) : nullptr;
    return range && code <= range->last ? range : nullptr;
}

/* Returns the big-endian value of the string `token`. `buffer` receives its bytes. */
static guint parse_code(Bytes token, GString *buffer)
{
    pdf_append_string(g_string_truncate(buffer, 0), token);
    guint code = 0;
    for (size_t i = 0; i < buffer->len; i++)
        code = code << 8 | (guchar)buffer->str[i];
    return code;
}

/* Maps the codes from `first` to `last` to the UTF-16BE string `token`. */
static void add_text_range(PdfFont *font, guint first, guint last, Bytes token, GString *buffer)
{
    CodeRange range = {first, last, .characters = {parse_code(token, buffer)}};
    const guchar *bytes = (const guchar *)buffer->str;
    for (size_t i = 0, count = 0; i + 1 < buffer->len && count < PDF_GLYPH_MAX_CHARACTERS; i += 2) {
        gunichar unit = bytes[i] * 256U + bytes[i + 1];
        if (unit >> 10 == 0xdc00 >> 10 && count)
            range.characters[count - 1] =
                0x10000 + (range.characters[count - 1] % 1024 << 10) + unit % 1024;
        else
            range.characters[count++] = unit;
    }
    g_array_append_val(font->texts, range);
}

/* Reads the mappings of the CMap `entry`. Returns the size of its longest code, or 0. */
static guint read_cmap(PdfFont *font, PdfDocument *document, PdfEntry *entry)
{
    g_autoptr(GString) cmap = g_string_new(nullptr);
    g_autoptr(GString) buffer = g_string_new(nullptr);
    pdf_document_decode_stream(document, entry, MAX_CMAP_BYTES, cmap);
    Bytes rest = bytes_from_gstring(cmap);
    if (!work_reserve(document->work, 2 * pdf_get_syntax_cost(rest)))
        return 0;
    size_t code_size = 0;
    for (Bytes section = bytes_from_string(""); rest.size;) {
        Bytes token = pdf_consume_token(&rest);
        if (!pdf_is_string(token)) {
            section = token;
            continue;
        }
        if (!work_reserve(document->work, RANGE_COST))
            break;
        guint first = parse_code(token, buffer);
        if (pdf_is_keyword(section, "begincodespacerange")) {
            code_size = MAX(code_size, buffer->len);
        } else if (pdf_is_keyword(section, "beginbfchar")) {
            add_text_range(font, first, first, pdf_consume_token(&rest), buffer);
        } else if (pdf_is_keyword(section, "beginbfrange")) {
            guint last = parse_code(pdf_consume_token(&rest), buffer);
            Bytes targets = pdf_consume_value(&rest);
            if (pdf_is_string(targets)) {
                add_text_range(font, first, last, targets, buffer);
                continue;
            }
            targets = pdf_get_elements(targets);
            for (guint code = first;
                 targets.size && code <= last && work_reserve(document->work, RANGE_COST); code++)
                add_text_range(font, code, code, pdf_consume_token(&targets), buffer);
        }
    }
    g_array_sort(font->texts, compare_ranges);
    return (guint)MIN(code_size, sizeof(guint));
}

/* Adds the elements of `array`, times `scale`, as the widths of the codes from `code`. */
static void add_widths(PdfFont *font, PdfDocument *document, guint code, Bytes array, double scale)
{
    for (Bytes rest = pdf_get_elements(array), value;
         (value = pdf_document_resolve(document, pdf_consume_value(&rest))).size &&
         work_reserve(document->work, RANGE_COST / 2);
         code++) {
        CodeRange range = {code, code, .width = pdf_parse_number(value) * scale};
        g_array_append_val(font->widths, range);
    }
}

static void load_composite_font(PdfFont *font, PdfDocument *document, Bytes dictionary)
{
    Bytes encoding = pdf_document_get_raw(document, dictionary, "Encoding");
    guint code_size = read_cmap(font, document, pdf_document_find_entry(document, encoding));
    font->code_size = code_size ? code_size : 2;
    encoding = pdf_document_resolve(document, encoding);
    font->is_unicode = bytes_has_prefix(encoding, "/uni");
    Bytes descendants = pdf_get_elements(pdf_document_get(document, dictionary, "DescendantFonts"));
    Bytes descendant = pdf_consume_value(&descendants);
    font->default_width = pdf_document_get_number(document, descendant, "DW", 1000) / 1000;
    Bytes rest = pdf_get_elements(pdf_document_get(document, descendant, "W"));
    while (rest.size && !font->is_unicode && work_reserve(document->work, RANGE_COST)) {
        guint first = (guint)pdf_parse_integer(pdf_consume_value(&rest));
        Bytes value = pdf_document_resolve(document, pdf_consume_value(&rest));
        if (bytes_has_prefix(value, "[")) {
            add_widths(font, document, first, value, 0.001);
        } else if (value.size) {
            CodeRange range = {first, (guint)pdf_parse_integer(value),
                               .width = pdf_parse_number(pdf_consume_value(&rest)) / 1000};
            g_array_append_val(font->widths, range);
        }
    }
    g_array_sort(font->widths, compare_ranges);
}

/* Replaces the text and the width of `glyph` with those that the ranges define for `code`. */
static void apply_ranges(const PdfFont *font, guint code, PdfGlyph *glyph)
{
    const CodeRange *range = find_range(font->texts, code);
    if (range && range->characters[0]) {
        memcpy(glyph->characters, range->characters, sizeof glyph->characters);
        guint index = PDF_GLYPH_MAX_CHARACTERS - 1;
        while (!glyph->characters[index])
            index--;
        glyph->characters[index] += code - range->first;
    }
    range = find_range(font->widths, code);
    glyph->width = range ? range->width : glyph->width;
}

static void apply_differences(PdfFont *font, PdfDocument *document, Bytes differences)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    guint code = 0;
    for (Bytes rest = pdf_get_elements(differences); rest.size;) {
        Bytes token = pdf_consume_token(&rest);
        if (!bytes_has_prefix(token, "/")) {
            code = (guint)pdf_parse_integer(token);
        } else if (code < SIMPLE_CODE_COUNT &&
                   work_reserve(document->work, GLYPH_NAME_BYTE_COST * token.size)) {
            g_autofree char *name = pdf_decode_name(token);
            pdf_encoding_append_glyph(g_string_truncate(text, 0), name);
            /* An unknown name, such as "a65", often still has the code of the base encoding. */
            const char *cursor = text->str;
            for (guint i = 0; text->len && i < PDF_GLYPH_MAX_CHARACTERS; i++) {
                font->glyphs[code].characters[i] = g_utf8_get_char(cursor);
                cursor = *cursor ? g_utf8_next_char(cursor) : cursor;
            }
            code++;
        }
    }
}

/* Estimates the em of a Type 3 font, whose glyph space is arbitrary, from its widest glyph. */
static double estimate_em_size(const PdfFont *font)
{
    double max_width = 0;
    for (guint i = 0; i < font->widths->len; i++)
        max_width = MAX(max_width, fabs(g_array_index(font->widths, CodeRange, i).width));
    return max_width == 0 || (max_width > 0.2 && max_width < 2) ? 1 : max_width;
}

static void load_simple_font(PdfFont *font, PdfDocument *document, Bytes dictionary, bool is_type3)
{
    Bytes encoding = dictionary.size ? pdf_document_get(document, dictionary, "Encoding")
                                     : bytes_from_string("/WinAnsiEncoding");
    bool has_differences = bytes_has_prefix(encoding, "<<");
    gunichar characters[SIMPLE_CODE_COUNT];
    pdf_encoding_fill(has_differences ? pdf_document_get(document, encoding, "BaseEncoding")
                                      : encoding,
                      characters);
    font->code_size = 1;
    font->glyphs = g_new0(PdfGlyph, SIMPLE_CODE_COUNT);
    for (guint code = 0; code < SIMPLE_CODE_COUNT; code++)
        font->glyphs[code].characters[0] = characters[code];
    if (has_differences)
        apply_differences(font, document, pdf_document_get(document, encoding, "Differences"));
    double matrix[1] = {0.001};
    if (is_type3)
        pdf_document_get_numbers(document, pdf_document_get(document, dictionary, "FontMatrix"),
                                 matrix, 1);
    add_widths(font, document,
               (guint)pdf_parse_integer(pdf_document_get(document, dictionary, "FirstChar")),
               pdf_document_get(document, dictionary, "Widths"), matrix[0]);
    font->em_size = is_type3 ? estimate_em_size(font) : 1;
    Bytes name = bytes_get_prefix(pdf_document_get(document, dictionary, "BaseFont"), 32);
    Bytes descriptor = pdf_document_get_raw(document, dictionary, "FontDescriptor");
    bool is_embedded =
        is_type3 || pdf_document_get_raw(document, descriptor, "FontFile FontFile2 FontFile3").size;
    for (guint code = 0; code < SIMPLE_CODE_COUNT; code++) {
        PdfGlyph *glyph = &font->glyphs[code];
        PdfGlyph encoded_glyph = *glyph;
        if (font->widths->len == 0)
            glyph->width = pdf_encoding_get_standard_width(name, glyph->characters[0]) / 1000.0;
        apply_ranges(font, code, glyph);
        /* A viewer draws a font that is not embedded by its encoding, whatever /ToUnicode says. */
        if (!is_embedded && encoded_glyph.characters[0] && (encoding.size || !descriptor.size))
            memcpy(glyph->characters, encoded_glyph.characters, sizeof glyph->characters);
        glyph->is_word_space = code == ' ';
    }
}

PdfFont *pdf_font_new(PdfDocument *document, Bytes dictionary)
{
    work_charge(document->work, FONT_COST);
    PdfFont *font = g_new(PdfFont, 1);
    *font = (PdfFont){.texts = g_array_new(false, false, sizeof(CodeRange)),
                      .widths = g_array_new(false, false, sizeof(CodeRange)),
                      .em_size = 1};
    read_cmap(
        font, document,
        pdf_document_find_entry(document, pdf_document_get_raw(document, dictionary, "ToUnicode")));
    Bytes subtype = pdf_document_get(document, dictionary, "Subtype");
    if (pdf_is_name(subtype, "Type0"))
        load_composite_font(font, document, dictionary);
    else
        load_simple_font(font, document, dictionary, pdf_is_name(subtype, "Type3"));
    return font;
}

void pdf_font_free(PdfFont *font)
{
    g_array_unref(font->texts);
    g_array_unref(font->widths);
    g_free(font->glyphs);
    g_free(font);
}

PdfGlyph pdf_font_consume_glyph(const PdfFont *font, Bytes *rest)
{
    guint code = 0;
    for (size_t i = 0; i < MIN(font->code_size, rest->size); i++)
        code = code << 8 | (guchar)rest->data[i];
    *rest = bytes_skip(*rest, font->code_size);
    if (font->glyphs)
        return font->glyphs[code];
    PdfGlyph glyph = {.characters = {font->is_unicode ? code : 0}, .width = font->default_width};
    apply_ranges(font, code, &glyph);
    return glyph;
}

double pdf_font_get_em_size(const PdfFont *font)
{
    return font->em_size;
}
