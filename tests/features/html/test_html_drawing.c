/* Tests QR codes that are drawn with table cells and other boxes. */
#include "tests/support/qr_code.h"

#define STYLE_SHEET "<style>.d{background:#123}.l{background:#fed}</style>"

typedef struct {
    const char *name;
    const char *prefix;
    const char *row_start;
    const char *cells[2]; /* Light and dark. "@" stands for the run length times `run_unit`. */
    const char *row_end;
    int margin;
    int run_unit; /* If nonzero, one cell draws each run of equal modules. */
} Drawing;

static void append_drawing(GString *mail, const Drawing *drawing)
{
    int end = QR_CODE_SIDE + drawing->margin;
    for (int y = -drawing->margin; y < end; y++) {
        g_string_append(mail, drawing->row_start);
        for (int x = -drawing->margin, length; x < end; x += length) {
            bool is_dark = qr_code_is_dark(x, y);
            for (length = 1; drawing->run_unit && x + length < end &&
                             qr_code_is_dark(x + length, y) == is_dark;)
                length++;
            for (const char *c = drawing->cells[is_dark]; *c; c++)
                if (*c == '@')
                    g_string_append_printf(mail, "%d", length * drawing->run_unit);
                else
                    g_string_append_c(mail, *c);
        }
        g_string_append(mail, drawing->row_end);
    }
}

static void test_grids_of_boxes_yield_the_link([[maybe_unused]] void **state)
{
    static const Drawing drawings[] = {
        {"bgcolor",
         "<table>",
         "<tr>",
         {"<td bgcolor=white></td>", "<td bgcolor=black></td>"},
         "</tr>\n",
         4,
         0},
        {"no end tags or quiet zone",
         "<p>Scan<table>",
         "<tr>",
         {"<td>", "<td bgcolor=#000>"},
         "",
         0,
         0},
        {"inline styles in a layout table",
         "<table><tr><td>Scan<td><table>",
         "<tr>",
         {"<td>&nbsp;", "<td style='background-color:rgb(0,0,90)'>&nbsp;"},
         "",
         0,
         0},
        {"classes", STYLE_SHEET "<table>", "<tr>", {"<td class=l>", "<td class=d>"}, "", 1, 0},
        {"light on dark",
         "<table bgcolor=black>",
         "<tr>",
         {"<td>", "<td bgcolor=white>"},
         "",
         2,
         0},
        {"light on dark without a quiet zone",
         "<table bgcolor=black>",
         "<tr>",
         {"<td>", "<td bgcolor=white>"},
         "",
         0,
         0},
        {"colspan runs",
         "<table>",
         "<tr>",
         {"<td colspan=@>", "<td colspan=@ bgcolor=black>"},
         "",
         4,
         1},
        {"line breaks in cells",
         "<table>",
         "<tr>",
         {"<td><br>", "<td bgcolor=black><br>"},
         "",
         0,
         0},
        {"boxes in cells",
         STYLE_SHEET "<table>",
         "<tr>",
         {"<td>", "<td><div class=d></div>"},
         "",
         0,
         0},
        {"blocks in cells", "<table>", "<tr>", {"<td>", "<td>█"}, "", 0, 0},
        {"a table per row",
         "",
         "<table><tr>",
         {"<td width=@>", "<td width=@ bgcolor=black>"},
         "</table>",
         2,
         5},
        {"a div per row",
         STYLE_SHEET "<h1>Scan</h1>",
         "<div>",
         {"<div class=l></div>", "<div class=d></div>"},
         "</div>",
         0,
         0},
        {"spans and line breaks",
         STYLE_SHEET "<h1>Scan</h1>",
         "",
         {"<span></span>", "<span class=d></span>"},
         "<br>",
         0,
         0},
        {"floats and clearing boxes",
         STYLE_SHEET "<div>",
         "",
         {"<div class=l></div>", "<div class=d></div>"},
         "<div style='clear:both'></div>",
         0,
         0},
        {"span runs",
         STYLE_SHEET,
         "<div>",
         {"<span style='width:@px'></span>", "<span class=d style='width:@px'></span>"},
         "</div>",
         3,
         4},
        {"a CSS grid",
         STYLE_SHEET "<p>Scan</p><div style='display:grid'>",
         "",
         {"<i></i>", "<i class=d></i>"},
         "",
         2,
         0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(drawings); i++) {
        g_autoptr(GString) mail = g_string_append(g_string_new(HTML), drawings[i].prefix);
        append_drawing(mail, &drawings[i]);
        qr_code_assert_links(drawings[i].name, mail, QR_CODE_URL);
    }
}

static void test_rowspan_runs_yield_the_link([[maybe_unused]] void **state)
{
    g_autoptr(GString) mail = g_string_new(HTML "<table>");
    for (int y = 0; y < QR_CODE_SIDE; y++) {
        g_string_append(mail, "<tr>");
        for (int x = 0; x < QR_CODE_SIDE; x++) {
            bool is_dark = qr_code_is_dark(x, y);
            if (y > 0 && qr_code_is_dark(x, y - 1) == is_dark)
                continue;
            int length = 1;
            while (y + length < QR_CODE_SIDE && qr_code_is_dark(x, y + length) == is_dark)
                length++;
            g_string_append_printf(mail, "<td rowspan=%d bgcolor=%s>", length,
                                   is_dark ? "black" : "white");
        }
    }
    qr_code_assert_links("rowspan", mail, QR_CODE_URL);
}

static void test_other_tables_yield_no_link([[maybe_unused]] void **state)
{
    Drawing drawing = {.row_start = "<tr>", .cells = {"<td>", "<td bgcolor=black>"}, .row_end = ""};
    g_autoptr(GString) removed = g_string_new(HTML "<table style='display:none'>");
    append_drawing(removed, &drawing);
    qr_code_assert_links("display:none", removed, "");
    g_autoptr(GString) report = g_string_new(HTML "<table>");
    for (int i = 0; i < 200000; i++)
        g_string_append_printf(report, "%s<td bgcolor=%s>", i % 40 ? "" : "<tr>",
                               i % 7 % 2 ? "green" : "white");
    qr_code_assert_links("a status matrix of 5,000 rows", report, "");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_grids_of_boxes_yield_the_link),
        cmocka_unit_test(test_rowspan_runs_yield_the_link),
        cmocka_unit_test(test_other_tables_yield_no_link),
    };
    return cmocka_run_group_tests(tests, qr_code_set_up_group, case_tear_down_group);
}
