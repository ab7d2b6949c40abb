/* Tests the reordering of text that has bidirectional control characters. */
#include "features/text/bidi.h"
#include "tests/support/message_case.h"

#define RLO BIDI_RIGHT_TO_LEFT_OVERRIDE
#define RLE BIDI_RIGHT_TO_LEFT_EMBEDDING
#define RLI "\xe2\x81\xa7"
#define LRI "\xe2\x81\xa6"
#define PDI "\xe2\x81\xa9"

// NOLINTBEGIN(misc-misleading-bidirectional)
static void test_overridden_text_is_reordered([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"part of a word", PLAIN "pa" RLO "owss" BIDI_POP "rd", .text = "password"},
        {"an override ends with its line", PLAIN "one\n" RLO "owt\nthree", .text = "one two three"},
        {"digits and brackets", PLAIN "Call " RLO "0010 (555)", .text = "Call (555) 0100"},
        {"a combining mark", PLAIN RLO "e\u0301fac", .text = "café"},
        {"isolates", PLAIN RLI LRI "word" PDI LRI "pass" PDI PDI, .text = "password"},
        {"beside Hebrew", PLAIN "שלום עולם a " RLO "yaP", .text = "שלום עולם a Pay"},
        {"the subject and the display name",
         "From: " RLO "knaB <a@example.com>\nSubject: " RLO "won yaP\n\n", .subject = "Pay now",
         .from = "Bank <a@example.com> example.com", .counters = "invisible=2"},
    };
    CHECK_CASES(rows);
}

static void test_ordinary_text_is_unchanged([[maybe_unused]] void **state)
{
    static const char *const texts[] = {
        RLE "مرحبا Acme بكم في Example 2027." BIDI_POP,
        "Ann " RLI "שלום עולם" PDI " wrote",
        RLE "Hello, world." BIDI_POP,
        BIDI_LEFT_TO_RIGHT_OVERRIDE "+1 555 0100" BIDI_POP,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_null(bidi_reorder(bytes_from_string(texts[i]), nullptr));
}
// NOLINTEND(misc-misleading-bidirectional)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_overridden_text_is_reordered),
        cmocka_unit_test(test_ordinary_text_is_unchanged),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
