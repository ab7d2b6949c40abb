/* Tests that no CSV cell is a spreadsheet formula. */
#include "base/escape.h"
#include "quarantine/format/tables.h"
#include "tests/support/assertions.h"

static void test_formulas_are_escaped_for_any_separator([[maybe_unused]] void **state)
{
    json_auto_t *document = json_pack("{s{si} s[{ss}{ss}{ss}{ss}]}", "totals", "n", 3, "rows", "t",
                                      "=1+1", "t", " @x\r\n", "t", "a;-2", "t", "a-b, \"c\"");
    g_autofree char *csv = tables_format_csv(document);
    assert_string_equal(csv, "section,n,t\r\ntotals,3,\r\nrows,,\"'=1+1\"\r\n"
                             "rows,,\" '@x\\x0d\\x0a\"\r\nrows,,\"a;'-2\"\r\n"
                             "rows,,\"a-b, \"\"c\"\"\"\r\n");
}

static void test_formula_variants_are_escaped([[maybe_unused]] void **state)
{
    const char *signs[] = {"=",      "+",      "-",      "@",      "\uff1d", "\uff0b", "\uff0d",
                           "\uff20", "\ufe66", "\ufe62", "\ufe63", "\ufe6b", "\u207c", "\u2212"};
    const char *prefixes[] = {"", "  ", "\u00a0", "\u3000", "\u2003\"", "a;", "a;\u3000"};
    for (size_t sign = 0; sign < G_N_ELEMENTS(signs); sign++) {
        for (size_t prefix = 0; prefix < G_N_ELEMENTS(prefixes); prefix++) {
            g_autofree char *text = g_strconcat(prefixes[prefix], signs[sign], "1", nullptr);
            g_autofree char *expected =
                g_strconcat(prefixes[prefix], "'", signs[sign], "1", nullptr);
            g_autofree char *cell = escape_spreadsheet_cell(text);
            assert_string_equal(cell, expected);
        }
    }
    const char *cases[][2] = {{"\t=1", "\\x09=1"},
                              {"\r=1", "\\x0d=1"},
                              {"\ufeff=1", "\\u{feff}=1"},
                              {"1\uff1d1 é", "1\uff1d1 é"},
                              {"", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *cell = escape_spreadsheet_cell(cases[i][0]);
        assert_string_equal(cell, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_formulas_are_escaped_for_any_separator),
        cmocka_unit_test(test_formula_variants_are_escaped),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
