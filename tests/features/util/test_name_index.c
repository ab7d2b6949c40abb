/* Tests the lookup of names. */
#include "features/util/name_index.h"
#include "tests/support/assertions.h"
#include "tests/support/random_bytes.h"

constexpr int SEED = 9;
constexpr int ROUNDS = 3000;

static void test_lookup_matches_whole_names_case_insensitively([[maybe_unused]] void **state)
{
    static const char *const names[] = {"a",         "b-",        "ab-ab",       "aaaaaaaa",
                                        "aaaaaaaab", "aaaaaaaaa", "aaaaaaaaaa-b"};
    static NameIndex index = NAME_INDEX(names);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    guint matches = 0;
    for (guint round = 0; round < 10 * ROUNDS; round++) {
        Bytes bytes = generate_random_bytes(random, "aaaaaaaaaAAAAAAAAbB-\r \xc1", 12);
        g_autofree char *data = (char *)bytes.data;
        g_autofree char *text = g_ascii_strdown(bytes.size ? data : "", (gssize)bytes.size);
        int row = G_N_ELEMENTS(names) - 1;
        while (row >= 0 && strcmp(names[row], text) != 0)
            row--;
        assert_int_equal(name_index_find(&index, bytes), row);
        assert_int_equal(
            bytes_is_in_list(bytes, "a b- ab-ab aaaaaaaa aaaaaaaab aaaaaaaaa aaaaaaaaaa-b"),
            row >= 0);
        matches += row >= 3;
    }
    assert_true(matches > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lookup_matches_whole_names_case_insensitively),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
