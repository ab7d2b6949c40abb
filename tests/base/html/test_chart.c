/* Tests the geometry of the SVG charts. */
#include "base/html/chart.h"
#include "tests/support/assertions.h"

static void test_columns_are_stacked_to_scale([[maybe_unused]] void **state)
{
    const Series series[] = {{"low", SEVERITY_SUCCESS, (guint64[]){2000, 0}},
                             {"high", SEVERITY_ERROR, (guint64[]){1000, 4000}}};
    g_autoptr(GString) page = g_string_new(nullptr);
    chart_draw_columns(page, &(ColumnChart){"Day", (const char *[]){"Mon", "Tue"}, 2, series, 2});
    assert_contains(page->str,
                    "y=\"50.00%\" width=\"40.000%\" height=\"50.00%\"><title>Mon: 2,000");
    assert_contains(page->str,
                    "y=\"25.00%\" width=\"40.000%\" height=\"25.00%\"><title>Mon: 1,000");
    assert_contains(page->str, ">4k<");

    chart_draw_columns(g_string_truncate(page, 0), &(ColumnChart){"Day", nullptr, 0, series, 2});
    assert_null(strstr(page->str, "nan"));
}

static void test_curve_clamps_to_axes_and_drops_duplicate_points([[maybe_unused]] void **state)
{
    const Point points[] = {{0, 0}, {0.1, 0.25}, {0.1, 0.25001}, {1, 2}};
    g_autoptr(GString) page = g_string_new(nullptr);
    chart_draw_curve(
        page, &(CurveChart){{"x", 0.01, 1, true}, {"y", 0, 1, false}, points, 4, nullptr, 0});
    assert_contains(page->str, "points=\"0.00,100.00 50.00,75.00 100.00,0.00 \"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_columns_are_stacked_to_scale),
        cmocka_unit_test(test_curve_clamps_to_axes_and_drops_duplicate_points),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
