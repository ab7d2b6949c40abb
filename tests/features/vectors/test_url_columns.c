/* Tests the tabular features of a URL. */
#include "features/vectors/url_columns.h"
#include "tests/support/assertions.h"

#include <math.h>

static void test_url_columns_compute_lexical_features([[maybe_unused]] void **state)
{
    static const char *const names[] = {
        "length_url", "qty_dot_url",   "Domain_Length", "qty_slash_directory",    "file_length",
        "qty_params", "qty_at_params", "domain_in_ip",  "time_domain_activation", nullptr};
    static const struct {
        const char *url;
        float values[8];
    } cases[] = {
        {"https://a.example/b/c.php?x=1&y=@", {24, 2, 9, 2, 5, 2, 1, 0}},
        {"http://192.0.2.1/", {9, 3, 9, -1, -1, -1, -1, 1}},
    };
    g_autofree UrlColumn *columns = url_columns_find(names);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        float values[9];
        url_columns_fill(columns, 9, cases[i].url, values);
        assert_memory_equal(values, cases[i].values, sizeof cases[i].values);
        assert_true(isnan(values[8]));
    }
    assert_null(url_columns_find((const char *[]){"PageRank", "qty_", "", nullptr}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_url_columns_compute_lexical_features),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
