/* Tests the parsing of command-line options. */
#include "base/command.h"
#include "tests/support/assertions.h"

#include <sysexits.h>

static void test_command_parse_reads_options_and_reports_usage_errors([[maybe_unused]] void **state)
{
    int jobs = 0;
    const GOptionEntry options[] = {{"jobs", 'j', 0, G_OPTION_ARG_INT, &jobs, nullptr, nullptr},
                                    {0}};
    CommandSyntax syntax = {.operands = "PATH", .options = options};
    g_auto(GStrv) operands =
        command_parse(&syntax, (char *[]){"scan", "a", "-j12", "--", "-j3", nullptr}, nullptr);
    assert_int_equal(jobs, 12);
    assert_true(g_strv_equal((const char *const *)operands, (const char *[]){"a", "-j3", nullptr}));

    g_autoptr(GError) error = nullptr;
    syntax.operands = nullptr;
    assert_null(command_parse(&syntax, (char *[]){"scan", "stray", nullptr}, &error));
    assert_int_equal(error->code, EX_USAGE);
    assert_contains(error->message, "stray");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_command_parse_reads_options_and_reports_usage_errors),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
