/* Tests QR codes that are drawn with characters, in plain text and in HTML. */
#include "tests/support/qr_code.h"

typedef struct {
    const char *name;
    const char *prefix;
    /* Light and dark; or, for two module rows per line, blank, upper, lower and full. */
    const char *glyphs[4];
    const char *line_end;
    int margin;
} Drawing;

static void append_drawing(GString *mail, const Drawing *drawing)
{
    int rows_per_line = drawing->glyphs[2] ? 2 : 1;
    for (int y = -drawing->margin; y < QR_CODE_SIDE + drawing->margin; y += rows_per_line) {
        for (int x = -drawing->margin; x < QR_CODE_SIDE + drawing->margin; x++) {
            bool is_lower_dark = rows_per_line == 2 && qr_code_is_dark(x, y + 1);
            g_string_append(mail, drawing->glyphs[qr_code_is_dark(x, y) + 2 * is_lower_dark]);
        }
        g_string_append(mail, drawing->line_end);
    }
}

static void test_block_characters_yield_the_link([[maybe_unused]] void **state)
{
    static const Drawing drawings[] = {
        {"one character per module", PLAIN "Scan:\n", {" ", "█"}, "\n", 0},
        {"two characters per module", PLAIN, {"  ", "██"}, "\r\n", 4},
        {"inverted", PLAIN, {"██", "  "}, "\n", 1},
        {"half blocks", PLAIN, {" ", "▀", "▄", "█"}, "\n", 1},
        {"inverted half blocks", PLAIN, {"█", "▄", "▀", " "}, "\n", 2},
        {"quoted", PLAIN "> ", {" ", "▀", "▄", "█"}, "\n> ", 0},
        {"text beside the code", PLAIN, {" ", "▀", "▄", "█"}, "  Scan\n", 0},
        {"shades", PLAIN, {"░░", "▓▓"}, "\n", 0},
        {"emoji", PLAIN, {"⬜\ufe0f", "⬛\ufe0f"}, "\n", 0},
        {"pre", HTML "Scan:<pre>", {" ", "▀", "▄", "█"}, "\n", 0},
        {"no-break spaces",
         HTML "<p>Scan:<div>",
         {"&nbsp;&nbsp;", "&#9608;&#x2588;"},
         "<br>\n    ",
         0},
        {"named references", HTML, {"&nbsp;", "&uhblk;", "&lhblk;", "&block;"}, "<br>", 2},
        {"a div per line", HTML "<div>", {"\u00a0", "█"}, "</div>\n  <div>", 2},
        {"transparent blocks",
         HTML,
         {"<span style='color:transparent'>██</span>", "██"},
         "<br>",
         0},
        {"white blocks of 2 pixels",
         HTML "<style>.l{color:#fff}</style><pre style='font-size:2px'>",
         {"<i class=l>█</i>", "<i>█</i>"},
         "\n",
         1},
        {"invisible blocks", HTML, {"<b style='visibility:hidden'>█</b>", "█"}, "<br>", 0},
        {"backgrounds of spaces",
         HTML,
         {"&nbsp;", "<b style='background:#000'>&nbsp;</b>"},
         "<br>",
         0},
        {"backgrounds of ASCII spaces",
         HTML "<pre>",
         {"  ", "<b style='background:#000'>  </b>"},
         "\n",
         2},
        {"light on dark", HTML "<pre style='color:#fff;background:#000'>", {"  ", "██"}, "\n", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(drawings); i++) {
        g_autoptr(GString) mail = g_string_new(drawings[i].prefix);
        append_drawing(mail, &drawings[i]);
        qr_code_assert_links(drawings[i].name, mail, QR_CODE_URL);
    }
}

static void test_rows_with_one_dark_run_keep_their_indentation([[maybe_unused]] void **state)
{
    g_autoptr(GString) mail = g_string_new(PLAIN);
    append_drawing(mail, &(Drawing){.glyphs = {" ", "#"}, .line_end = "\n"});
    assert_int_equal(g_string_replace(mail, "\n        ##    # ", "\n        ####### ", 0), 1);
    qr_code_assert_links("row 7", mail, QR_CODE_URL);
}

static void test_qrencode_output_yields_the_link([[maybe_unused]] void **state)
{
    static const char *const names[] = {"qr-utf8.txt", "qr-utf8i.txt", "qr-ascii.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GString) body = bytes_append(g_string_new(PLAIN), case_get_file(names[i]));
        qr_code_assert_links(names[i], body, QR_CODE_URL);
        g_autoptr(GString) attachment = g_string_new(MULTIPART("mixed"));
        case_append_file(attachment, "text/plain", names[i], case_get_file(names[i]));
        qr_code_assert_links(names[i], attachment, QR_CODE_URL);
    }
}

static void test_other_block_art_yields_no_link([[maybe_unused]] void **state)
{
    g_autoptr(GString) removed = g_string_new(HTML "<pre style='display:none'>");
    append_drawing(removed, &(Drawing){.glyphs = {" ", "█"}, .line_end = "\n"});
    qr_code_assert_links("display:none", removed, "");
    g_autoptr(GString) bars = g_string_new(PLAIN);
    for (int i = 0; i < 100000; i++)
        g_string_append(bars,
                        "############################################################ 100%\n");
    qr_code_assert_links("6 MB of progress bars", bars, "");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_block_characters_yield_the_link),
        cmocka_unit_test(test_rows_with_one_dark_run_keep_their_indentation),
        cmocka_unit_test(test_qrencode_output_yields_the_link),
        cmocka_unit_test(test_other_block_art_yields_no_link),
    };
    return cmocka_run_group_tests(tests, qr_code_set_up_group, case_tear_down_group);
}
