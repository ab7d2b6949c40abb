/* Tests confidence intervals and the parsing of fractions. */
#include "tests/support/assertions.h"
#include "trainer/metrics/statistics.h"

#include <math.h>

static void test_intervals_match_binomial_tables([[maybe_unused]] void **state)
{
    assert_near(statistics_estimate_proportion(5, 10).low, 0.187086);
    assert_near(statistics_estimate_proportion(5, 10).high, 0.812914);
    assert_near(statistics_estimate_proportion(0, 100).low, 0);
    assert_near(statistics_estimate_proportion(0, 100).high, 1 - pow(0.025, 0.01));
    assert_near(statistics_estimate_proportion(100, 100).high, 1);
    assert_near(statistics_estimate_proportion(50000, 100000).high, 0.503104);
    assert_int_equal(statistics_compute_min_sample_size(0.001), 2995);
    assert_int_equal(statistics_find_max_count(0.001, 2994), -1);
    assert_int_equal(statistics_find_max_count(0.001, 2995), 0);
    assert_int_equal(statistics_find_max_count(0.05, 93), 1);
    assert_int_equal(statistics_find_max_count(0.05, 92), 0);
}

static void test_parse_fraction_accepts_percent_decimal_and_ratio([[maybe_unused]] void **state)
{
    for (const char *const *text = (const char *[]){"0.1%", "0.1 %", "0.001", "1/1000", nullptr};
         *text; text++) {
        double fraction = 0;
        assert_true(statistics_parse_fraction("--x", *text, &fraction, nullptr));
        assert_near(fraction * 1000, 1);
    }
    for (const char *const *text =
             (const char *[]){"", "%", "1", "0,1%", "-1%", "1/0", "nan", nullptr};
         *text; text++)
        assert_false(statistics_parse_fraction("--x", *text, &(double){0}, nullptr));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_intervals_match_binomial_tables),
        cmocka_unit_test(test_parse_fraction_accepts_percent_decimal_and_ratio),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
