/* Compares the SIMD validation of UTF-8 with GLib's. */
#include "features/text/charset.h"
#include "tests/support/message_case.h"

constexpr int SEED = 9;
constexpr int ROUNDS = 3000;

static void test_only_valid_utf8_is_copied_unchanged([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (guint round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) text = g_string_new(nullptr);
        for (gint32 remaining = g_rand_int_range(random, 1, 40); remaining > 0; remaining--)
            g_string_append(text, g_rand_boolean(random)   ? "a"
                                  : g_rand_boolean(random) ? "é"
                                                           : "€");
        if (round % 2)
            g_string_erase(text, g_rand_int_range(random, 0, (gint32)text->len), 1);
        g_autoptr(GString) decoded = g_string_new(nullptr);
        charset_append(decoded, bytes_from_gstring(text), bytes_from_string(""));
        assert_true(g_utf8_validate(decoded->str, -1, nullptr));
        assert_int_equal(g_string_equal(decoded, text), g_utf8_validate(text->str, -1, nullptr));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_valid_utf8_is_copied_unchanged),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
