/* Tests the reasons and the impersonated brand that the default model reports. */
#include "classifier/scan.h"
#include "tests/classifier/default_model.h"
#include "tests/support/assertions.h"

#define LOCKED_ACCOUNT_TEXT                                                                        \
    "Your account 2231 has been suspended. Verify your password immediately, or your account "     \
    "2231 will be closed: "

static ScanResult *scan_mail(const Model *model, const char *mail)
{
    g_autoptr(Scanner) scanner = scanner_new(model, nullptr);
    return scanner_scan(scanner, (const guint8 *)mail, strlen(mail), MESSAGE_SCOPE_ALL, false);
}

static const char *find_detail(const ScanResult *result, const char *code)
{
    for (guint i = 0; i < result->reasons->len; i++)
        if (strcmp(g_array_index(result->reasons, Reason, i).code, code) == 0)
            return g_array_index(result->reasons, Reason, i).detail;
    return nullptr;
}

static void test_quotes_are_words_of_the_text(void **state)
{
    static const char mail[] =
        "From: a@renew-now.test\nSubject: Notice 2231 for kim@firm.test\n\n" LOCKED_ACCOUNT_TEXT
        "https://renew-now.test/login\n";
    g_autoptr(ScanResult) result = scan_mail(*state, mail);
    const char *detail = find_detail(result, "text-lure");
    assert_non_null(detail);
    assert_null(strpbrk(detail, "0123456789@"));
    g_auto(GStrv) parts = g_strsplit(detail, "\"", -1);
    guint part_count = g_strv_length(parts);
    assert_in_range(part_count, 3, 9);
    for (guint i = 1; i < part_count; i += 2)
        assert_non_null(strcasestr(mail, parts[i]));
}

static void test_forged_sender_is_the_impersonated_brand(void **state)
{
    g_autoptr(ScanResult) result = scan_mail(
        *state, "From: service@paypal.com\nSubject: Your payment to Netflix\n\n" LOCKED_ACCOUNT_TEXT
                "https://secure-login.pages.dev/verify\n");
    assert_string_equal(result->brand, "PayPal");
    assert_null(find_detail(result, "brand-mention"));
}

static void test_specific_reason_replaces_general_ones(void **state)
{
    g_autoptr(ScanResult) result =
        scan_mail(*state, "From: PayPal <a@renew-now.test>\n\n" LOCKED_ACCOUNT_TEXT
                          "https://secure-login.pages.dev/verify\n");
    assert_non_null(find_detail(result, "link-free-hosting"));
    assert_non_null(find_detail(result, "brand-mismatch"));
    static const char *const codes[] = {"links-away",    "links-doubtful", "link-unknown",
                                        "link-unlisted", "name-unrelated", "name-is-site"};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        assert_null(find_detail(result, codes[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_quotes_are_words_of_the_text),
        cmocka_unit_test(test_forged_sender_is_the_impersonated_brand),
        cmocka_unit_test(test_specific_reason_replaces_general_ones),
    };
    return cmocka_run_group_tests(tests, open_default_model, close_default_model);
}
