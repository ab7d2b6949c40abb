/* Tests the header fields that the milter adds. */
#include "milter/protocol/tag.h"
#include "tests/support/assertions.h"

static void test_reason_cannot_inject_header([[maybe_unused]] void **state)
{
    g_autoptr(ScanSummary) summary =
        scan_summary_new_unscanned(SCAN_FAILURE_NONE, "code", "a)\r\nBcc: b =?utf-8?q?c?= é\\");
    g_autofree char *value = tag_format_reasons(summary);
    assert_string_equal(
        value, "code (a]\\u{000d}\\u{000a}Bcc: b \\u{003d}?utf-8?q?c?= \\u{00e9}\\u{005c})");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reason_cannot_inject_header),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
