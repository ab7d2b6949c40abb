/* Tests `phishweir history`, and how `scan`, `learn` and `quarantine expire` use the history. */
#include "tests/history/correspondence.h"

#include "classifier/scan.h"

#include <sysexits.h>
#include <unistd.h>

#define SUPPLIER "harbourtimber.example"
#define ESTABLISHED "\"status\": \"established\""
#define UNKNOWN "\"status\": \"unknown\""
#define CLEAN "\"verdict\": \"clean\""

static Fixture *configure_fixture(void **state, const char *settings)
{
    g_autofree char *text = g_strconcat(CORRESPONDENCE_SETTINGS, settings, nullptr);
    fixture_configure(*state, text);
    return *state;
}

/* `status` is 1 if the verdict is phish. */
static const char *scan_mail(Fixture *fixture, int status, TestMail mail)
{
    return fixture_run_command(
        fixture, status,
        WORDS("scan", "--json", correspondence_write_message(fixture, "new.eml", mail)));
}

static const char *import_directory(Fixture *fixture, const char *option, const char *directory)
{
    return fixture_run_command(fixture, 0, WORDS("history", "import", "--json", option, directory));
}

static void append_row(const DbValue *row, gpointer text)
{
    g_autofree char *observations = g_base64_encode((const guchar *)row[4].text, row[4].size);
    g_string_append_printf(text, "%" G_GINT64_FORMAT " %d %s %s %s\n", row[0].integer,
                           (int)row[1].integer, row[2].text, row[3].text, observations);
}

static const char *dump_history(Fixture *fixture)
{
    GString *text = g_string_new(nullptr);
    assert_true(db_query(fixture->db,
                         "SELECT key, state, scope, domain, observations FROM history ORDER BY key",
                         nullptr, append_row, text, nullptr));
    return fixture_autofree_string(fixture, g_string_free(text, false));
}

static void test_scan_uses_imported_history_and_never_learns(void **state)
{
    Fixture *fixture = configure_fixture(state, "");
    assert_contains(scan_mail(fixture, 0, (TestMail){.body = CHANGED_INVOICE}), CLEAN);
    correspondence_import_supplier(fixture);
    const char *history = dump_history(fixture);
    assert_contains(scan_mail(fixture, 0, (TestMail){}), CLEAN);
    assert_contains(scan_mail(fixture, 0, (TestMail){.body = CHANGED_INVOICE}), "new-bank-account");
    assert_contains(scan_mail(fixture, 0, (TestMail){.from = LOOKALIKE_CONTACT}),
                    "resembles " SUPPLIER);
    assert_contains(scan_mail(fixture, 0, (TestMail){.dmarc = "fail"}), "auth-missing");
    assert_string_equal(dump_history(fixture), history);

    configure_fixture(state, "history_retention = 0");
    assert_contains(scan_mail(fixture, 0, (TestMail){.body = CHANGED_INVOICE}), CLEAN);
    assert_contains(
        fixture_run_command(fixture, EX_CONFIG, WORDS("history", "import", "--sent", "inbox")),
        "history_retention is 0");
}

static void test_scan_works_without_usable_store(void **state)
{
    Fixture *fixture = configure_fixture(state, "quarantine_store = absent\n"
                                                "known_domains = " SUPPLIER);
    assert_contains(scan_mail(fixture, 0, (TestMail){.from = LOOKALIKE_CONTACT}),
                    "resembles " SUPPLIER);
    g_autofree char *path = harness_build_path(fixture->harness, "absent");
    assert_int_not_equal(access(path, F_OK), 0);
    harness_write_file(fixture->harness, "absent", "This file is not an SQLite database.", -1);
    const char *output = scan_mail(fixture, 0, (TestMail){});
    assert_contains(output, CLEAN);
    assert_contains(output, "warning: scanning without the history");
}

static void test_import_lists_a_supplier_with_two_accounts(void **state)
{
    Fixture *fixture = configure_fixture(state, "");
    for (int month = 0; month < 4; month++) {
        g_autofree char *name = g_strdup_printf("inbox/%d.eml", month);
        correspondence_write_message(
            fixture, name,
            (TestMail){10 + 30 * month, .body = month % 2 ? USUAL_INVOICE : CHANGED_INVOICE});
    }
    assert_contains(fixture_run_command(
                        fixture, 0, WORDS("history", "import", "--json", "--received", "inbox")),
                    "\"account_changes\": [], \"second_accounts\": [\"" SUPPLIER "\"]");
    assert_contains(scan_mail(fixture, 0, (TestMail){.body = CHANGED_INVOICE}), CLEAN);
}

static void test_import_is_ordered_by_date_and_idempotent(void **state)
{
    Fixture *fixture = configure_fixture(state, "");
    correspondence_write_message(fixture, "inbox/0.eml", (TestMail){5, .body = CHANGED_INVOICE});
    correspondence_write_message(fixture, "inbox/1.eml", (TestMail){.age_days = 40});
    correspondence_write_message(fixture, "sent/1.eml",
                                 (TestMail){50, OWN_USER, SUPPLIER_CONTACT, .body = "Our order."});
    const char *const *arguments =
        WORDS("history", "import", "--json", "--received", "inbox", "--sent", "sent");
    assert_contains(fixture_run_command(fixture, 0, arguments),
                    "\"account_changes\": [\"" SUPPLIER "\"]");
    const char *history = dump_history(fixture);
    assert_contains(fixture_run_command(fixture, 0, arguments), "\"repeated\": 2");
    assert_string_equal(dump_history(fixture), history);
    assert_contains(correspondence_show(fixture, SUPPLIER), "\"pending_accounts\": 2");
    assert_contains(scan_mail(fixture, 0, (TestMail){}), CLEAN);
    assert_contains(scan_mail(fixture, 0, (TestMail){.body = CHANGED_INVOICE}), "new-bank-account");

    assert_contains(fixture_run_command(fixture, 0, WORDS("history", "accept", "ann@" SUPPLIER)),
                    "Accepted " SUPPLIER " for example.com, with the new bank account");
    assert_contains(scan_mail(fixture, 0, (TestMail){.body = CHANGED_INVOICE}), CLEAN);
}

static void test_accept_takes_account_before_any_message(void **state)
{
    Fixture *fixture = configure_fixture(state, "");
    correspondence_import_supplier(fixture);
    assert_contains(fixture_run_command(fixture, 0, WORDS("history", "accept", SUPPLIER)),
                    "no new bank account");
    fixture_run_command(fixture, EX_USAGE,
                        WORDS("history", "accept", "--account=DE88370400440532013000", SUPPLIER));
    assert_contains(scan_mail(fixture, 0, (TestMail){.body = CHANGED_INVOICE}), "new-bank-account");
    fixture_run_command(fixture, 0,
                        WORDS("history", "accept", "--account=DE89370400440532013000", SUPPLIER));
    assert_contains(scan_mail(fixture, 0, (TestMail){.body = CHANGED_INVOICE}), CLEAN);
    fixture_run_command(fixture, 0,
                        WORDS("history", "accept", "--account",
                              "routing number 021000021, account number 12345678", SUPPLIER));
    const TestMail wire = {.body = "Please pay to ABA 021000021, Account No. 12345678."};
    assert_contains(scan_mail(fixture, 0, wire), CLEAN);
}

static void test_name_stays_with_first_domain(void **state)
{
    Fixture *fixture = configure_fixture(state, "");
    correspondence_import_supplier(fixture);
    fixture_run_command(fixture, 0, WORDS("history", "accept", "other.example"));
    correspondence_write_message(
        fixture, "later/1.eml",
        (TestMail){.from = "Ann Whitfield <a@other.example>", .body = "Hi"});
    import_directory(fixture, "--received", "later");
    assert_contains(correspondence_show(fixture, "other.example"), "\"contact_names\": 0");
    assert_contains(correspondence_show(fixture, SUPPLIER), "\"contact_names\": 1");
}

static void test_commands_take_user_of_invoicing_service(void **state)
{
    Fixture *fixture = configure_fixture(state, "");
    TestMail invoice = {30, "Harbour Timber <post@billing.example>",
                        .headers = "Reply-To: ann@" SUPPLIER "\n"};
    correspondence_write_message(fixture, "inbox/1.eml", invoice);
    invoice.age_days = 1;
    invoice.body = CHANGED_INVOICE;
    correspondence_write_message(fixture, "inbox/2.eml", invoice);
    assert_contains(import_directory(fixture, "--received", "inbox"), SUPPLIER "@billing.example");
    assert_contains(
        fixture_run_command(fixture, 0, WORDS("history", "accept", SUPPLIER "@billing.example")),
        "with the new bank account");
    assert_contains(scan_mail(fixture, 0, invoice), CLEAN);
    assert_contains(correspondence_show(fixture, "billing.example"), UNKNOWN);
}

static void test_doctor_reports_size_of_history(void **state)
{
    Fixture *fixture = configure_fixture(state, "socket = unix:absent");
    const char *const *arguments = WORDS("doctor", "--sendmail", "/dev/null");
    assert_contains(fixture_run_command(fixture, 1, arguments), "history is empty");
    correspondence_import_supplier(fixture);
    assert_contains(fixture_run_command(fixture, 1, arguments), "has 1 established correspondent.");
}

static void test_import_counts_messages_that_teach_nothing(void **state)
{
    Fixture *fixture = configure_fixture(state, "own_domains = example.net");
    const TestMail messages[] = {
        {.age_days = 1000},         {.age_days = -3},
        {.to = "a@example.org"},    {.headers = "Auto-Submitted: auto-replied\n"},
        {.body = SCAN_TEST_STRING}, {.dmarc = ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++) {
        g_autofree char *name = g_strdup_printf("inbox/%zu.eml", i);
        correspondence_write_message(fixture, name, messages[i]);
    }
    assert_contains(import_directory(fixture, "--received", "inbox"),
                    "{\"sent\": 0, \"authenticated\": 0, \"unauthenticated\": 1, \"phish\": 1, "
                    "\"repeated\": 0, \"automatic\": 1, \"undated\": 1, \"expired\": 1, "
                    "\"foreign\": 1,");
    assert_contains(import_directory(fixture, "--sent", "inbox"), "\"foreign\": 4");
    assert_contains(correspondence_show(fixture, SUPPLIER), UNKNOWN);
    fixture_run_command(fixture, EX_NOINPUT, WORDS("history", "import", "--sent", "absent"));
    fixture_run_command(fixture, EX_USAGE, WORDS("history", "import"));
}

static void test_freemail_is_known_by_address_and_stored_as_hash(void **state)
{
    Fixture *fixture = configure_fixture(state, "freemail_domains = freemail.example");
    correspondence_write_message(
        fixture, "sent/1.eml",
        (TestMail){9, OWN_USER, .to = "Bob Marsh <bob@freemail.example>, " SUPPLIER_CONTACT});
    import_directory(fixture, "--sent", "sent");
    assert_contains(correspondence_show(fixture, "Bob@Freemail.example"), ESTABLISHED);
    assert_contains(correspondence_show(fixture, "eve@freemail.example"), UNKNOWN);
    assert_contains(
        fixture_run_command(fixture, EX_USAGE, WORDS("history", "accept", "freemail.example")),
        "name one address");
    assert_int_equal(fixture_count_rows(fixture, "history WHERE domain NOT IN ('', 'example.com', "
                                                 "'freemail.example', '" SUPPLIER "')"),
                     0);
}

static void test_forget_deletes_address_or_domain(void **state)
{
    Fixture *fixture = configure_fixture(state, "");
    correspondence_import_supplier(fixture);
    assert_contains(correspondence_show(fixture, "ann@" SUPPLIER), "\"address_known\": true");
    fixture_run_command(fixture, 0, WORDS("history", "forget", "ann@" SUPPLIER));
    const char *output = correspondence_show(fixture, "ann@" SUPPLIER);
    assert_contains(output,
                    ESTABLISHED ", \"address\": \"ann@" SUPPLIER "\", \"address_known\": false");
    assert_contains(output, "\"contact_names\": 0");
    fixture_run_command(fixture, 0, WORDS("history", "forget", "mail." SUPPLIER));
    assert_contains(correspondence_show(fixture, SUPPLIER), UNKNOWN);
    assert_int_equal(fixture_count_rows(fixture, "history"), 1);
    fixture_run_command(fixture, EX_USAGE, WORDS("history", "forget", "not an address"));
}

static void test_each_own_domain_has_its_own_history(void **state)
{
    Fixture *fixture = configure_fixture(state, "own_domains = example.net");
    correspondence_import_supplier(fixture);
    const TestMail to_other_domain = {.from = LOOKALIKE_CONTACT, .to = "erin@example.net"};
    assert_not_contains(scan_mail(fixture, 0, to_other_domain), SUPPLIER);
    assert_contains(
        scan_mail(fixture, 0, (TestMail){.from = LOOKALIKE_CONTACT, .to = "e@sales.example.com"}),
        SUPPLIER);
    fixture_run_command(fixture, 0,
                        WORDS("history", "accept", "--own-domain", "example.net", SUPPLIER));
    assert_contains(scan_mail(fixture, 0, to_other_domain), SUPPLIER);
}

static void test_learn_phish_withdraws_message(void **state)
{
    Fixture *fixture = configure_fixture(state, "");
    correspondence_import_supplier(fixture);
    fixture_run_command(fixture, 0, WORDS("learn", "--ham", "inbox/1.eml"));
    assert_contains(correspondence_show(fixture, SUPPLIER), ESTABLISHED);
    fixture_run_command(fixture, 0, WORDS("learn", "--phish", "inbox/1.eml"));
    import_directory(fixture, "--received", "inbox");
    assert_contains(correspondence_show(fixture, SUPPLIER), "\"status\": \"seen\"");
}

static void test_records_expire(void **state)
{
    Fixture *fixture = configure_fixture(state, "");
    correspondence_import_supplier(fixture);
    assert_not_contains(fixture_run_command(fixture, 0, WORDS("quarantine", "expire")), "history");
    configure_fixture(state, "history_retention = 20d");
    assert_contains(correspondence_show(fixture, SUPPLIER), UNKNOWN);
    assert_contains(scan_mail(fixture, 0, (TestMail){.body = CHANGED_INVOICE}), CLEAN);
    assert_contains(fixture_run_command(fixture, 0, WORDS("quarantine", "expire")),
                    "history records");
    assert_int_equal(fixture_count_rows(fixture, "history"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(test_scan_uses_imported_history_and_never_learns),
        FIXTURE_TEST(test_scan_works_without_usable_store),
        FIXTURE_TEST(test_import_lists_a_supplier_with_two_accounts),
        FIXTURE_TEST(test_import_is_ordered_by_date_and_idempotent),
        FIXTURE_TEST(test_accept_takes_account_before_any_message),
        FIXTURE_TEST(test_name_stays_with_first_domain),
        FIXTURE_TEST(test_commands_take_user_of_invoicing_service),
        FIXTURE_TEST(test_doctor_reports_size_of_history),
        FIXTURE_TEST(test_import_counts_messages_that_teach_nothing),
        FIXTURE_TEST(test_freemail_is_known_by_address_and_stored_as_hash),
        FIXTURE_TEST(test_forget_deletes_address_or_domain),
        FIXTURE_TEST(test_each_own_domain_has_its_own_history),
        FIXTURE_TEST(test_learn_phish_withdraws_message),
        FIXTURE_TEST(test_records_expire),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
