/* Tests the parsing of socket addresses. */
#include "base/system/endpoint.h"
#include "tests/support/assertions.h"

static void test_endpoint_parse_accepts_postfix_and_sendmail_syntax([[maybe_unused]] void **state)
{
    const char *const cases[][2] = {
        {"inet:8899@localhost", "localhost 8899"},
        {"inet:127.0.0.2:8899", "127.0.0.2 8899"},
        {"8899", "127.0.0.1 8899"},
        {"inet6:8899", "::1 8899"},
        {"inet:[::1]:8899", "::1 8899"},
        {"local:/run/a:b", "/run/a:b 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Endpoint) endpoint = endpoint_parse(cases[i][0], nullptr);
        g_autofree char *actual = g_strdup_printf("%s %u", endpoint->name, endpoint->port);
        assert_string_equal(actual, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_endpoint_parse_accepts_postfix_and_sendmail_syntax),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
