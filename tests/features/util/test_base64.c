/* Tests how the base64 decoders treat padding and the two alphabets. */
#include "features/util/base64.h"
#include "tests/support/assertions.h"

static void test_decoders_handle_padding_and_alphabets([[maybe_unused]] void **state)
{
    static const struct {
        const char *encoded;
        const char *expected_standard;
        const char *expected_any_alphabet;
    } cases[] = {
        {"", "", ""},
        {"YWJj", "abc", "abc"},
        {"YWI=", "ab", "ab"},
        {"YWI", "ab", "ab"},
        {"YQ", "a", "a"},
        {"YW\r\n Jj", "abc", "abc"},
        {"YWJjY", "abc", "abc`"},
        {"YQ==Yg==", "ab", "a\x06 "},
        {"Pz8/Pj4+", "??\?>>>", "??\?>>>"},
        {"YWJjPz8_", "abc??", "abc???"},
        {"YWJjPj4-", "abc>>", "abc>>>"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) decoded = g_string_new(nullptr);
        base64_decode_standard(decoded, bytes_from_string(cases[i].encoded));
        assert_string_equal(decoded->str, cases[i].expected_standard);
        base64_decode_any_alphabet(g_string_truncate(decoded, 0),
                                   bytes_from_string(cases[i].encoded));
        assert_string_equal(decoded->str, cases[i].expected_any_alphabet);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_decoders_handle_padding_and_alphabets),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
