/* Tests the stemmer against Snowball's output. */
#include "features/text/stemmer.h"
#include "tests/support/message_case.h"

static void test_stems_match_snowball_2_2([[maybe_unused]] void **state)
{
    assert_true(stemmer_check_library(nullptr));
    /* No row is a probe word. Snowball 3 stems all except "outing" differently. */
    static const char *const rows[][3] = {
        {"en", "internal", "intern"},
        {"en", "organized", "organ"},
        {"en", "adding", "ad"},
        {"en", "outing", "outing"},
        {"en", "geologists", "geologist"},
        {"de", "erwartet", "erwartet"},
        {"de", "zuerst", "zuerst"},
        {"de", "überschattet", "uberschattet"},
        {"de", "großgezüchtet", "grossgezuchtet"},
        {"fr", "écossaise", "écossais"},
        {"fr", "époux", "époux"},
        {"es", "educacion", "educacion"},
        {"nl", "geblokkeerde", "geblokkeerd"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Stemmer) stemmer = stemmer_new(rows[i][0]);
        Bytes stem = stemmer_stem(stemmer, bytes_from_string(rows[i][1]));
        g_autofree char *actual = g_strndup(stem.data, stem.size);
        assert_string_equal(actual, rows[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stems_match_snowball_2_2),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
