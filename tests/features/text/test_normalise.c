/* Tests the normalisation of obfuscated text. */
#include "tests/support/message_case.h"

static void test_obfuscated_words_are_normalised_and_counted([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"zero width", PLAIN "pa\u200bss\u2060wo\ufeffrd", .text = "password",
         .counters = "invisible=3"},
        {"references", HTML "pa&zwnj;ss&#x200d;word", .text = "password",
         .counters = "invisible=2"},
        {"soft hyphens as obfuscation", HTML "p&shy;a&shy;y", .text = "pay",
         .counters = "invisible=2"},
        {"Cyrillic", PLAIN "p\u0430ssw\u043erd", .text = "password", .counters = "lookalikes=1"},
        {"Greek", PLAIN "\u0391cc\u03bfunt", .text = "Account", .counters = "lookalikes=1"},
        {"a whole word", PLAIN "Please \u0441\u043e\u0440\u0443 it", .text = "Please copy it",
         .counters = "lookalikes=1"},
        {"styled", PLAIN "𝐕𝐞𝐫𝐢𝐟𝐲 ｙｏｕｒ ⓘⓓ", .text = "Verify your id",
         .counters = "lookalikes=3"},
        {"overlays", PLAIN "Fa\u0337lha Ap\u073fple caf\u00e9\u0337", .text = "Falha Apple café",
         .counters = "invisible=3"},
        {"headers", "From: B\u0430nk <a@example.com>\nSubject: Lo\u200bcked\n\n",
         .subject = "Locked", .from = "Bank <a@example.com> example.com",
         .counters = "invisible=1 lookalikes=1"},
    };
    CHECK_CASES(rows);
}

static void test_ordinary_text_is_not_counted_as_obfuscated([[maybe_unused]] void **state)
{
    static const Case rows[] = {
        {"Russian", PLAIN "Привет, как дела? Сор в углу, ошибка Windows.",
         .text = "Привет, как дела? Сор в углу, ошибка Windows."},
        {"Turkish and Vietnamese", PLAIN "ılık Việt", .text = "ılık Việt"},
        {"emoji", PLAIN "👩\u200d💻 ❤\ufe0f", .text = "👩\u200d💻 ❤\ufe0f"},
        {"Persian", PLAIN "می\u200cروم", .text = "می\u200cروم"},
        {"Devanagari", PLAIN "क्\u200dष", .text = "क्\u200dष"},
        {"hyphenation", HTML "Kon&shy;to&shy;aus&shy;zug", .text = "Kontoauszug"},
        {"ligatures and decomposed accents", PLAIN "o\ufb03ce cafe\u0301", .text = "office café"},
    };
    CHECK_CASES(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_obfuscated_words_are_normalised_and_counted),
        cmocka_unit_test(test_ordinary_text_is_not_counted_as_obfuscated),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
