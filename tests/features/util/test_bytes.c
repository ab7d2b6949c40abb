/* Compares the SIMD searches with scalar code at every length and offset. */
#include "features/util/bytes.h"
#include "tests/support/assertions.h"
#include "tests/support/random_bytes.h"

constexpr int SEED = 9;
constexpr int ROUNDS = 3000;

static void test_searches_match_libc([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (guint round = 0; round < ROUNDS; round++) {
        Bytes bytes = generate_random_bytes(
            random, round % 2 ? "aAbB<\x1c" : "aaaaaaaaaaaaaaaaaaaa  \n;:\xc3", 70);
        g_autofree char *data = (char *)bytes.data;
        g_autofree char *text = g_strndup(data, bytes.size);
        assert_int_equal(bytes_count_until(bytes, ";:"), strcspn(text, ";:"));
        assert_int_equal(bytes_count_leading_ascii(bytes), strcspn(text, "\xc3"));
        assert_int_equal(bytes_count_leading_space(bytes), strspn(text, " \n\x1c"));
        assert_ptr_equal(bytes_find_byte(bytes, ';'), memchr(data, ';', bytes.size));
        assert_null(bytes_find_byte(bytes, '\0'));
        const char *found = strcasestr(text, "<ab");
        assert_ptr_equal(bytes_find(bytes, "<ab"), found ? data + (found - text) : nullptr);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_searches_match_libc),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
