/* Tests the detection of callback requests in varied wordings and telephone formats. */
#include "features/intent/callback_request.h"
#include "tests/support/assertions.h"

/* A tab in `text` ends the subject. */
static CallbackRequest find_request(const char *text)
{
    g_auto(TermMatches) matches = term_matches_find(bytes_from_string(text));
    return callback_request_find(&matches, strchr(text, '\t') ? strcspn(text, "\t") : 0);
}

static CallbackRequest find_with_number(const char *number)
{
    g_autofree char *text = g_strdup_printf("We charged $399. To cancel, call %s today.", number);
    return find_request(text);
}

static void test_telephone_formats_are_recognised([[maybe_unused]] void **state)
{
    static const char *const numbers[] = {
        "+1 (808) 555-0142",   "8085550142",      "1.808.555.0142", "1–808–555–0142",
        "+1 {808} 555 - 0142", "808•555•0142",    "(8O8) 555-Ol42", "808\n555 0142",
        "808 555 0142\n24",    "030 / 23125 999", "910 555 099",    "8 0 8 5 5 5 0 1 4 2",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!find_with_number(numbers[i]).is_present)
            fail_msg("%s is not recognised as a telephone number", numbers[i]);
}

static void test_other_numbers_are_ignored([[maybe_unused]] void **state)
{
    static const char *const numbers[] = {"", "2027-01-04", "4417 1234 5678 9113", "1,250,000.00"};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (find_with_number(numbers[i]).is_present)
            fail_msg("%s is taken for a telephone number", numbers[i]);
}

static void test_points_count_scam_wording([[maybe_unused]] void **state)
{
    static const struct {
        const char *text;
        guint points;
    } rows[] = {
        {"Total $40. To cancel, call 808 555 0142.", 0},
        {"$40 was charged. To cancel, call 808 555 0142.", 1},
        {"$40 was charged for the renewal. For a refund call 808 555 0142 within 24 hours.", 4},
        {"Total $40. If you didn't make this purchase, call 808 555 0142.", 3},
        {"Antivirus, $40. lf you did not auth0rize it, caII 808 555 0142.", 5},
        {"$40 was charged to renew Norton. For a refund see My Account or call 808 555 0142.", 2},
        {"Total $40. Report unauthorised access to our contact on 808 555 0142.", 0},
        {"If you did not authorise the renewal, call 808 555 0142.", 0},
        {"$40 is debited for the renewal. Help desk: 8 0 8 5 5 5 0 1 4 2.", 4},
        {"$40 is debited for the renewal. Help desk: 808 555 0142.", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        guint points = find_request(rows[i].text).points;
        if (points != rows[i].points)
            fail_msg("%s: expected %u points, got %u", rows[i].text, rows[i].points, points);
    }
}

static void test_distinctive_points_ignore_genuine_wording([[maybe_unused]] void **state)
{
    static const struct {
        const char *text;
        guint points;
    } rows[] = {
        {"Kim paid $900, call 808 555 0142\tA user has joined.", 3},
        {"Refund of $900 for cancelled order 8085550142\tThank you.", 0},
        {"Notice\t\nDear user 900 USD order cancel at 18085550142,\nYour name was changed.", 3},
        {"Notice\t\nDear Kim, cancel the 900 USD order 18085550142 online.", 0},
        {"Total $1,040. If you did not authorize it, call 808 555 0142.", 2},
        {"Total 400,00 EUR. If you did not authorize it, call +1 808 555 0142.", 3},
        {"Total $400. If you did not authorize it, call 808 555 0142 for a refund.", 3},
        {"For 2027 $2.99. If you did not authorize it, call +1 808 555 0142.", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        guint points = find_request(rows[i].text).distinctive_points;
        if (points != rows[i].points)
            fail_msg("%s: expected %u points, got %u", rows[i].text, rows[i].points, points);
    }
}

static void test_request_is_found_after_other_numbers([[maybe_unused]] void **state)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (guint i = 0; i < 100; i++)
        g_string_append_printf(text, "Item 4400%06u, one piece\n", i);
    g_string_append(text, "Total $40. If this was not you, call 808 555 0142.");
    assert_int_equal(find_request(text->str).points, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_telephone_formats_are_recognised),
        cmocka_unit_test(test_other_numbers_are_ignored),
        cmocka_unit_test(test_points_count_scam_wording),
        cmocka_unit_test(test_distinctive_points_ignore_genuine_wording),
        cmocka_unit_test(test_request_is_found_after_other_numbers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
