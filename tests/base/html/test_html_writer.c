/* Tests that every element of a page escapes its text. */
#include "base/html/chart.h"
#include "base/html/html_writer.h"
#include "tests/support/assertions.h"

#define UNSAFE_TEXT "<script>\"x'&\xff\xe2\x80\xae"

static void test_page_escapes_text_in_every_element([[maybe_unused]] void **state)
{
    const char *const text = UNSAFE_TEXT; // NOLINT(misc-misleading-bidirectional)
    const guint64 count = 3;
    const Column columns[] = {{text, false}, {0}};
    const ChartAxis axis = {text, 0, 1, false};
    GString *page = html_writer_begin_page(text, text);
    html_writer_add_tiles(page, &(Tile){text, text, text, SEVERITY_ERROR}, 1);
    html_writer_begin_card(page, CARD_HALF, text, text);
    html_writer_begin_table(page, columns);
    html_writer_add_table_row(page, columns, &text);
    html_writer_end_table(page);
    chart_draw_bars(page, &text, &count, 1, SEVERITY_INFO);
    chart_draw_columns(
        page, &(ColumnChart){text, &text, 1, &(Series){text, SEVERITY_SUCCESS, &count}, 1});
    chart_draw_curve(
        page, &(CurveChart){axis, axis, nullptr, 0, &(Marker){text, SEVERITY_ERROR, {0, 1}}, 1});
    html_writer_end_card(page);
    g_autofree char *html = html_writer_end_page(page);

    assert_true(g_utf8_validate(html, -1, nullptr));
    assert_null(strstr(html, "<script"));
    assert_null(strstr(html, "\"x'"));
    assert_null(g_utf8_strchr(html, -1, 0x202e));
    assert_contains(html, "&lt;script&gt;&quot;x&apos;&amp;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_page_escapes_text_in_every_element),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
