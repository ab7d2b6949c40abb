/* Tests the display of text that a sender controls. */
#include "quarantine/format/display.h"
#include "tests/support/assertions.h"

static void test_defang_changes_links_and_not_prose([[maybe_unused]] void **state)
{
    const char *cases[][2] = {
        {"see HTTPS://a.example/x", "see hxxPS[:]//a[.]example/x"},
        {"www.lure.example", "www[.]lure[.]example"},
        {"ftp://192.0.2.1/", "ftp[:]//192[.]0[.]2.1/"},
        {"lure。example", "lure[.]example"},
        {"пример.рф", "пример[.]рф"},
        {"\\\\host\\share", "[\\]\\host\\share"},
        {"\x1b]8;;x\a\r\u200b", "\\x1b]8;;x\\x07\\x0d\\u{200b}"},
        {"It is 10.50, e.g. today. Really...no\n", "It is 10.50, e.g. today. Really...no\n"},
        {"はい。そうです。", "はい。そうです。"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *output = display_format_text(cases[i][0]);
        assert_string_equal(output, cases[i][1]);
    }
}

static void test_output_contains_no_link_or_control_character([[maybe_unused]] void **state)
{
    const char *fragments[] = {"http", "s",  ":", "/", ".", "com", "www", "\x1b",  "\x9b",
                               "\xc2", "\n", " ", "é", "[", "1",   "\\",  "\u200b"};
    g_autoptr(GRegex) unsafe_pattern =
        g_regex_new("https?:|://|\\w\\.[a-z]{2}|\\p{Cc}|\\p{Cf}", 0, 0, nullptr);
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int iteration = 0; iteration < 5000; iteration++) {
        g_autoptr(GString) text = g_string_new(nullptr);
        for (int i = 0; i < 12; i++)
            g_string_append(text, fragments[g_rand_int_range(random, 0, G_N_ELEMENTS(fragments))]);
        g_autofree char *output = display_format_line(text->str, 40);
        assert_true(g_utf8_validate(output, -1, nullptr));
        assert_true(g_utf8_strlen(output, -1) <= 40);
        if (g_regex_match(unsafe_pattern, output, 0, nullptr))
            fail_msg("output contains a link or a control character: %s", output);
    }
}

static void test_truncation_preserves_sender_domain([[maybe_unused]] void **state)
{
    g_autofree char *padding = g_strnfill(300, 'x');
    g_autofree char *address = g_strconcat(padding, "@lure.example", nullptr);
    g_autofree char *output =
        display_format_author(&(MessageMetadata){.author = address, .author_name = padding});
    assert_true(g_str_has_suffix(output, "@lure[.]example>"));
    assert_true(strlen(output) < 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_defang_changes_links_and_not_prose),
        cmocka_unit_test(test_output_contains_no_link_or_control_character),
        cmocka_unit_test(test_truncation_preserves_sender_domain),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
