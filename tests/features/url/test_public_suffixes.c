/* Tests the pinned copy of the public suffix list. */
#include "features/url/url.h"
#include "tests/support/message_case.h"

static void test_public_suffixes_are_pinned([[maybe_unused]] void **state)
{
    /* Debian 12's libpsl lacks these hosting suffixes. */
    assert_string_equal(host_get_registrable_domain("www.example.webflow.io"),
                        "example.webflow.io");
    assert_string_equal(host_get_registrable_domain("www.example.replit.app"),
                        "example.replit.app");
    assert_true(host_has_shared_suffix("example.webflow.io"));
    /* These cases cover an ICANN rule, a wildcard rule, its exception, and an IDN. */
    assert_string_equal(host_get_registrable_domain("www.example.co.uk"), "example.co.uk");
    assert_false(host_has_shared_suffix("example.co.uk"));
    assert_string_equal(host_get_registrable_domain("a.example.co.ck"), "example.co.ck");
    assert_string_equal(host_get_registrable_domain("example.www.ck"), "www.ck");
    assert_string_equal(host_get_registrable_domain("a.example.xn--55qx5d.cn"),
                        "example.xn--55qx5d.cn");
    assert_true(host_has_known_suffix("example.xn--p1ai"));
    assert_false(host_has_known_suffix("example.docx"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_public_suffixes_are_pinned),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
