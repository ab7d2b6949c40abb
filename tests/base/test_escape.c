/* Tests the escaping of control characters for terminals. */
#include "base/escape.h"
#include "tests/support/assertions.h"

static void test_escape_encodes_control_characters([[maybe_unused]] void **state)
{
    const char *const cases[][2] = {
        {"Zoë", "Zoë"},
        {"a\033[2Jb", "a\\x1b[2Jb"},
        {"one\r\ntwo", "one\\x0d\\x0atwo"},
        {"fdp\xe2\x80\xae.exe", "fdp\\u{202e}.exe"}, // NOLINT(misc-misleading-bidirectional)
        {"\xc2\x9b", "\\u{009b}"},
        {"\xff", "\xef\xbf\xbd"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *escaped = escape_line(cases[i][0]);
        assert_string_equal(escaped, cases[i][1]);
    }
    g_autofree char *lines = escape_lines("a\n\tb\r");
    assert_string_equal(lines, "a\n\tb\\x0d");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_escape_encodes_control_characters),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
