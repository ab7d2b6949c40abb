/* Tests the text, filters, embedded files and drawings of PDFs. */
#include "config.h"
#include "features/mime/message_parser.h"
#include "tests/support/message_case.h"

#include <zlib.h>

#define CATALOG                                                                                    \
    "%PDF-1.7\n1 0 obj<</Type/Catalog/Pages 2 0 R/OCProperties<</D<</OFF[9 0 R]>>>>>>endobj\n"     \
    "2 0 obj<</Kids[3 0 R]/MediaBox[0 0 600 800]/Resources<</Font<</F 5 0 R>>"                     \
    "/XObject<</X 7 0 R>>/ExtGState<</Clear<</ca 0>>/Multiply<</BM/Multiply>>>>"                   \
    "/Properties<</Off 9 0 R>>>>>>endobj\n"                                                        \
    "3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R/Annots[8 0 R]>>endobj\n9 0 obj<<>>endobj\n"
#define TRAILER "trailer<</Root 1 0 R>>\n"
#define STREAM(number, entries, data)                                                              \
    #number " 0 obj<<" entries ">>stream\n" data "\nendstream endobj\n"
#define TEXT(operators) "BT/F 10 Tf 100 700 Td " operators " ET "
#define FONT(entries) "5 0 obj<<" entries ">>endobj\n"
#define PDF_LINK "https://pdf.example/login pdf attached"
#define QR_LINK "https://qr.example/login qr attached"

/* `expected` is the text of each Document with collapsed whitespace, joined by "|". */
typedef struct {
    const char *name;
    const char *content;
    const char *objects;
    const char *expected;
} TextCase;

static GString *create_mail(Bytes pdf)
{
    GString *mail = g_string_new(nullptr);
    case_append_file(mail, "application/pdf", "a.pdf", pdf);
    return mail;
}

static void assert_text(const char *name, Bytes pdf, const char *expected)
{
    g_autoptr(GString) mail = create_mail(pdf);
    g_autoptr(Message) message = case_parse_message(bytes_from_gstring(mail));
    g_autoptr(GString) actual = g_string_new(nullptr);
    for (guint i = 0; i < message->documents->len; i++) {
        const Document *document = message->documents->pdata[i];
        g_autofree char *text = case_collapse_whitespace(document->text->str);
        g_string_append_printf(actual, "%s%s", i ? "|" : "", text);
    }
    if (strcmp(actual->str, expected) != 0)
        fail_msg("%s: expected \"%.200s\", actual \"%.200s\"", name, expected, actual->str);
    assert_null(message->exceeded_limit);
}

static void assert_links(const char *name, Bytes pdf, const char *links, const char *files)
{
    g_autoptr(GString) mail = create_mail(pdf);
    Case row = {name, .links = links, .files = files};
    assert_int_equal(case_count_differences(&row, bytes_from_gstring(mail)), 0);
}

static GString *create_pdf(const char *entries, Bytes content, const char *objects)
{
    GString *pdf = g_string_new(CATALOG);
    g_string_append_printf(pdf, "4 0 obj<<%s/Length %zu>>stream\n", entries, content.size);
    g_string_append_printf(bytes_append(pdf, content), "\nendstream endobj\n%s" TRAILER, objects);
    return pdf;
}

static void check_text_cases(const TextCase *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) pdf =
            create_pdf("", bytes_from_string(rows[i].content), rows[i].objects);
        assert_text(rows[i].name, bytes_from_gstring(pdf), rows[i].expected);
    }
}

static void test_text_is_decoded_through_font_encodings([[maybe_unused]] void **state)
{
    static const TextCase rows[] = {
        {"WinAnsi", TEXT("(caf\\351 \\200)Tj"), FONT("/Encoding/WinAnsiEncoding"), "café €"},
        {"MacRoman", TEXT("(caf\\216 \\336n)Tj"), FONT("/Encoding/MacRomanEncoding"), "café fin"},
        {"Standard", TEXT("(\\256n Stra\\373e)Tj"), FONT("/BaseFont/Times-Roman"), "fin Straße"},
        {"Differences", TEXT("<0102030405>Tj"),
         FONT("/Encoding<</Differences[1/o/f_f_i/uni0063/eacute.sc 5/seven]>>"), "officé7"},
        {"Identity-H", TEXT("<000100020010001100200021>Tj"),
         FONT("/Subtype/Type0/Encoding/Identity-H/ToUnicode 6 0 R")
             STREAM(6, "",
                    "2 beginbfchar<0001><006f><0002><00660066>endbfchar 2 beginbfrange"
                    "<0020><0021>[<0078><D835DC1A>]<0010><0011><0061>endbfrange"),
         "offabxa"},
        {"UCS-2", TEXT("<65e5672c>Tj"), FONT("/Subtype/Type0/Encoding/UniJIS-UCS2-H"), "日本"},
        {"a standard font ignores ToUnicode", TEXT("(a)Tj"),
         FONT("/BaseFont/Helvetica/ToUnicode 6 0 R")
             STREAM(6, "", "1 beginbfchar<61><0062>endbfchar"),
         "a"},
        {"ActualText",
         TEXT("/Span<</ActualText<feff00660069>>>BDC<01>Tj EMC/Span<</ActualText(x)>>BDC(n)Tj EMC"),
         "", "fin"},
    };
    check_text_cases(rows, G_N_ELEMENTS(rows));
}

static void test_words_are_separated_by_position([[maybe_unused]] void **state)
{
    static const TextCase rows[] = {
        {"kerning", TEXT("[(P)40(a)-30(y)-250(now)]TJ"), "", "Pay now"},
        {"standard widths", TEXT("(W)Tj 9.44 0 Td(i)Tj 5 0 Td(n)Tj"), "", "Wi n"},
        {"composite widths", TEXT("<0061>Tj 20 0 Td<0062>Tj 9 0 Td<0061>Tj"),
         FONT("/Subtype/Type0/Encoding/Identity-H/ToUnicode 6 0 R/DescendantFonts[<</W[97[2000]98 "
              "99 500]>>]") STREAM(6, "", "1 beginbfrange<0061><0062><0061>endbfrange"),
         "ab a"},
        {"lines", TEXT("12 TL(a)Tj(b)' 0 0(c)\" T*(d)Tj"), "", "a b c d"},
        {"rotation", TEXT("0 1 -1 0 99 99 Tm(a)Tj(b)Tj 30 0 Td(c)Tj"), "", "ab c"},
        {"a recursive form", "/X Do",
         STREAM(7, "/Subtype/Form/BBox[0 0 600 800]", TEXT("(form)Tj") "/X Do"), "form"},
        {"an annotation", "",
         "8 0 obj<</Rect[9 9 99 29]/AP<</N 6 0 R>>>>endobj\n" STREAM(6, "/BBox[100 695 190 715]",
                                                                     TEXT("(field)Tj")),
         "field"},
    };
    check_text_cases(rows, G_N_ELEMENTS(rows));
}

static void test_invisible_text_is_a_separate_document([[maybe_unused]] void **state)
{
#define AFTER_HEADING(operators) "BT/F 10 Tf 9 9 Td(Pay)Tj ET " operators
    static const TextCase rows[] = {
        {"render mode", AFTER_HEADING(TEXT("3 Tr(x)Tj")), "", "Pay|x"},
        {"white", AFTER_HEADING("0 0 0 0 k " TEXT("(x)Tj")), "", "Pay|x"},
        {"black on black", AFTER_HEADING("90 690 50 50 re f " TEXT("(x)Tj")), "", "Pay|x"},
        {"white on black", AFTER_HEADING("90 690 50 50 re f 1 g " TEXT("(x)Tj")), "", "Pay x"},
        {"transparent", AFTER_HEADING("/Clear gs " TEXT("(x)Tj")), "", "Pay|x"},
        {"tiny", AFTER_HEADING(".1 0 0 .1 0 0 cm " TEXT("(x)Tj")), "", "Pay|x"},
        {"outside the page", AFTER_HEADING(TEXT("0 200 Td(x)Tj")), "", "Pay|x"},
        {"clipped", AFTER_HEADING("0 0 9 9 re W n " TEXT("(x)Tj")), "", "Pay|x"},
        {"covered", AFTER_HEADING(TEXT("(x)Tj") "1 g 90 690 50 50 re f"), "", "Pay|x"},
        {"framed", AFTER_HEADING(TEXT("(x)Tj") "80 680 70 70 re 90 690 50 50 re f*"), "", "Pay x"},
        {"highlighted", AFTER_HEADING(TEXT("(x)Tj") "/Multiply gs 1 1 0 rg 90 690 50 50 re f"), "",
         "Pay x"},
        {"a hidden layer", "/OC/Off BDC " TEXT("(x)Tj") "EMC " TEXT("(Pay)Tj"), "", "Pay|x"},
        {"inside a word", TEXT("(P)Tj q 3 Tr 0 Tz(x)Tj Q(ay)Tj"), "", "Pay|x"},
        {"unreferenced", AFTER_HEADING(""), STREAM(6, "", TEXT("(x)Tj")), "Pay|x"},
    };
    check_text_cases(rows, G_N_ELEMENTS(rows));
}

static void test_xref_selects_among_definitions([[maybe_unused]] void **state)
{
    g_autoptr(GString) pdf =
        create_pdf("", bytes_from_string(TEXT("(first)Tj")), STREAM(4, "", TEXT("(second)Tj")));
    assert_text("no table", bytes_from_gstring(pdf), "second|first");
    g_string_append_printf(pdf, "xref\n4 1\n%010zu 00000 n \n" TRAILER "startxref\n%zu\n",
                           strlen(CATALOG), pdf->len);
    assert_text("a table", bytes_from_gstring(pdf), "first|second");
}

static GString *deflate_bytes(Bytes bytes)
{
    uLongf size = compressBound(bytes.size);
    GString *out = g_string_set_size(g_string_new(nullptr), size);
    assert_int_equal(compress((Bytef *)out->str, &size, (const Bytef *)bytes.data, bytes.size),
                     Z_OK);
    return g_string_truncate(out, size);
}

/* Encodes `text`, which must fit one code table, as ISO 32000, section 7.4.4.2 describes. */
static GString *encode_lzw(const char *text, guint early_change)
{
    GString *out = g_string_new(nullptr);
    g_autoptr(GHashTable) codes = g_hash_table_new(nullptr, nullptr);
    guint64 bits = 256;
    guint bit_count = 9;
    for (guint next_code = 258, width = 9; *text; next_code++) {
        guint code = (guchar)*text++;
        for (void *longer;
             (longer = g_hash_table_lookup(codes, GUINT_TO_POINTER(code << 8 | *text))); text++)
            code = GPOINTER_TO_UINT(longer);
        g_hash_table_insert(codes, GUINT_TO_POINTER(code << 8 | *text),
                            GUINT_TO_POINTER(next_code));
        bits = bits << width | code;
        for (bit_count += width; bit_count >= 8;) {
            bit_count -= 8;
            g_string_append_c(out, (char)(bits >> bit_count));
        }
        width += next_code + early_change == 1U << width;
    }
    return g_string_append_c(out, (char)(bits << 8 >> bit_count));
}

static void assert_filter(const char *entries, Bytes data, const char *expected)
{
    g_autoptr(GString) pdf =
        create_pdf(entries, data, "6 0 obj/FlateDecode endobj 7 0 obj 2 endobj");
    assert_text(entries, bytes_from_gstring(pdf), expected);
}

static void test_filters_are_decoded([[maybe_unused]] void **state)
{
    assert_filter("/Filter[/AHx/RunLengthDecode]", bytes_from_string("0028 fe61 0229546a 80>"),
                  "aaa");
    assert_filter("/Filter/ASCII85Decode", bytes_from_string("-t-R6<,)~>"), "ab");
    g_autoptr(GString) tiff_row = deflate_bytes(bytes_from_string("\x28\x39\xc8\x2b\x16"));
    assert_filter("/Filter[6 0 R]/DecodeParms[<</Predictor 7 0 R/Columns 5>>]",
                  bytes_from_gstring(tiff_row), "a");
    g_autoptr(GString) png_rows = deflate_bytes(bytes_from_string("\1\x28\x39\1\2\1\xf3\x08"));
    assert_filter("/Filter 6 0 R/DecodeParms<</Predictor 15/Columns 3>>",
                  bytes_from_gstring(png_rows), "ab");
    g_autoptr(GString) content = g_string_new("%aaaaaaaa");
    for (guint i = 0; i < 1000; i++)
        g_string_append_printf(content, "%u", i * i);
    g_string_append(content, "\n(end)Tj");
    g_autoptr(GString) early = encode_lzw(content->str, 1);
    g_autoptr(GString) late = encode_lzw(content->str, 0);
    assert_filter("/Filter/LZWDecode", bytes_from_gstring(early), "end");
    assert_filter("/Filter/LZWDecode/DecodeParms<</EarlyChange 0>>", bytes_from_gstring(late),
                  "end");
}

static void test_object_stream_with_indirect_filter_yields_link([[maybe_unused]] void **state)
{
    /* One row with the PNG filter type 0. */
    static const char row[] = "\0"
                              "8 0 <</A<</URI(https://pdf.example/login)>>>>";
    g_autoptr(GString) data = deflate_bytes((Bytes){row, sizeof row - 1});
    g_autoptr(GString) pdf =
        create_pdf("/First 4/Filter 6 0 R/DecodeParms 7 0 R", bytes_from_gstring(data),
                   "6 0 obj[/FlateDecode]endobj 7 0 obj[<</Predictor 11/Columns 45>>]endobj");
    assert_links("object stream", bytes_from_gstring(pdf), PDF_LINK, "a.pdf pdf");
}

static void test_link_is_found_beyond_index_capacity([[maybe_unused]] void **state)
{
    g_autoptr(GString) pdf = g_string_new("%PDF-1.7\n");
    for (guint i = 0; i < 600000; i++)
        g_string_append(pdf, "1 0 obj ");
    g_string_append(pdf, "2 0 obj<</URI(https://pdf.example/login)>>");
    assert_links("padding", bytes_from_gstring(pdf), PDF_LINK, "a.pdf pdf");
}

static void test_embedded_files_are_read([[maybe_unused]] void **state)
{
    g_autoptr(GString) pdf = create_pdf(
        "", bytes_from_string(""),
        "8 0 obj<</Subtype/FileAttachment/FS<</UF<feff0062002e007000640066>/E#46<</F 6 0 "
        "R>>>>>>endobj\n" STREAM(
            6, "/Filter/AHx",
            "255044462d 312030206f626a 28 68747470733a2f2f7064662e6578616d706c652f6c6f67696e 29>"));
    assert_links("annotation", bytes_from_gstring(pdf), PDF_LINK, "a.pdf pdf, b.pdf pdf");
    if (WITH_QR)
        assert_links("encrypted", case_get_file("embedded.pdf"),
                     "https://pdf.example/login [Open] attached, " QR_LINK,
                     "a.pdf pdf, page.html html");
}

static void test_files_of_real_programs_are_read([[maybe_unused]] void **state)
{
    const char *expected = "The office confirms: café, 20 €. See https://pdf.example/login|Sloop";
    assert_text("LibreOffice", case_get_file("libreoffice.pdf"), expected);
    assert_text("Chromium", case_get_file("chromium.pdf"), expected);
    assert_links("LibreOffice", case_get_file("libreoffice.pdf"), PDF_LINK, "a.pdf pdf");
}

static void test_drawn_and_tiled_qr_codes_are_read([[maybe_unused]] void **state)
{
    static const char *const names[] = {"qr-rectangles.pdf", "qr-dots.pdf", "qr-tiles.pdf",
                                        "qr-blocks.pdf"};
    if (!WITH_QR)
        skip();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_links(names[i], case_get_file(names[i]), QR_LINK, "a.pdf pdf");
    assert_links("SVG", case_get_file("chromium.pdf"), PDF_LINK ", " QR_LINK, "a.pdf pdf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_is_decoded_through_font_encodings),
        cmocka_unit_test(test_words_are_separated_by_position),
        cmocka_unit_test(test_invisible_text_is_a_separate_document),
        cmocka_unit_test(test_xref_selects_among_definitions),
        cmocka_unit_test(test_filters_are_decoded),
        cmocka_unit_test(test_object_stream_with_indirect_filter_yields_link),
        cmocka_unit_test(test_link_is_found_beyond_index_capacity),
        cmocka_unit_test(test_embedded_files_are_read),
        cmocka_unit_test(test_files_of_real_programs_are_read),
        cmocka_unit_test(test_drawn_and_tiled_qr_codes_are_read),
    };
    if (!WITH_PDF)
        return 77;
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
