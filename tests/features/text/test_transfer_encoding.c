/* Tests the decoding of message bodies. */
#include "features/text/transfer_encoding.h"
#include "tests/support/assertions.h"

static void test_quoted_printable_is_independent_of_offset([[maybe_unused]] void **state)
{
    static const char *const rows[][2] = {
        {"=3D=c3=A9", "=é"},
        {"a=\r\nb", "ab"},
        {"a= \t\nb", "ab"},
        {"a=", "a"},
        {"=4", "=4"},
        {"=zz= x", "=zz= x"},
        {"w==\nx", "w==\nx"},
        {"=3D3D", "=3D"},
        {"href=\f\n", "href=\f\n"},
        {"href=\r\r\n", "href=\r\r\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        for (int offset = 0; offset < 40; offset++) {
            g_autofree char *encoded = g_strdup_printf("%*s%s", offset, "", rows[i][0]);
            g_autofree char *expected = g_strdup_printf("%*s%s", offset, "", rows[i][1]);
            g_autoptr(GString) buffer = g_string_new(nullptr);
            WorkBudget work = {.limit = WORK_MILLISECOND};
            transfer_encoding_decode(bytes_from_string(encoded),
                                     bytes_from_string("quoted-printable"), &work, buffer);
            assert_string_equal(buffer->str, expected);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_quoted_printable_is_independent_of_offset),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
