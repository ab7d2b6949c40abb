/* Tests which bank accounts are found in a text. */
#include "features/facts/bank_accounts.h"
#include "tests/support/assertions.h"

typedef struct {
    const char *text;
    const char *expected; /* Each id, with "/" for a bank code, "!" for a bad checksum, ">" if
                             quoted, "<" if the recipient's, "?" if ambiguous. */
} AccountCase;

static void check_cases(const AccountCase *cases, size_t count)
{
    guint failure_count = 0;
    for (size_t i = 0; i < count; i++) {
        MessageFacts facts;
        message_facts_init(&facts);
        bank_accounts_add(&facts, bytes_from_string(cases[i].text), 0);
        g_autoptr(GString) actual = g_string_new(nullptr);
        for (guint j = 0; j < facts.account_count; j++) {
            FactAccountFlags flags = facts.accounts[j].flags;
            g_string_append_printf(
                actual, "%s%s%s%s%s%s%s", j ? " " : "", flags & FACT_ACCOUNT_BANK_CODE ? "/" : "",
                message_facts_get_string(&facts, facts.accounts[j].id),
                flags & FACT_ACCOUNT_BAD_CHECKSUM ? "!" : "",
                flags & FACT_ACCOUNT_QUOTED ? ">" : "", flags & FACT_ACCOUNT_RECIPIENTS ? "<" : "",
                flags & FACT_ACCOUNT_AMBIGUOUS ? "?" : "");
        }
        if (strcmp(actual->str, cases[i].expected) != 0) {
            print_error("\"%s\" gives \"%s\", expected \"%s\"\n", cases[i].text, actual->str,
                        cases[i].expected);
            failure_count++;
        }
    }
    assert_int_equal(failure_count, 0);
}

static void test_every_spelling_of_an_iban_has_one_id([[maybe_unused]] void **state)
{
    static const AccountCase cases[] = {
        {"GB82WEST12345698765432", "/123456 98765432"},
        {"Pay to gb82 west 1234 5698 7654 32 today", "/123456 98765432"},
        {"IBAN:GB82-WEST-1234-5698-7654-32.", "/123456 98765432"},
        {"IBANGB82WEST12345698765432BIC WESTGB22", "/123456 98765432"},
        {"GB 82 WEST 1234\n5698 7654 32", "/123456 98765432"},
        {"G B 8 2 W E S T 1 2 3 4 5 6 9 8 7 6 5 4 3 2", "/123456 98765432"},
        {"Sort code 12-34-56, account no. 98765432", "/123456 98765432"},
        {"DE75 5121 0800 1245 1261 99", "/51210800 1245126199"},
        {"BLZ 512 108 00, Kto.-Nr. 1245126199", "/51210800 1245126199"},
        {"FR76 3000 6000 0112 3456 7890 189", "30006000011234567890189"},
        {"RIB : 30006 00001 12345678901 89", "30006000011234567890189"},
        {"NL02 ABNA 0123 4567 89 t.n.v. De Vries", "ABNA0123456789"},
        {"IT60 X054 2811 1010 0000 0123 456", "X0542811101000000123456"},
        {"NO83 3000 1234 567", "30001234567"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

static void test_wrong_checksum_needs_a_label_or_context([[maybe_unused]] void **state)
{
    static const AccountCase cases[] = {
        {"IBAN GB83 WEST 1234 5698 7654 32 BIC WESTGB22", "/123456! 98765432!"},
        {"Our bank: GB83WEST12345698765432", "/123456! 98765432!"},
        {"IBAN: ES12 3456 7890 1234 5678 and more", "3456789012345678!"},
        {"Parcel GB83WEST12345698765432", ""},
        {"IBAN DE75 XXXX XXXX 1245 1261 99", ""},
        {"IBAN DE75 **** **** **** **61 99", ""},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

static void test_labelled_numbers_are_accounts([[maybe_unused]] void **state)
{
    static const AccountCase cases[] = {
        {"Routing number: 123456780\nAccount number: 000412345678", "/123456780 412345678"},
        {"ABA# 123456780, Acct #4123-45678", "/123456780 412345678"},
        {"RTN 123456780, DDA 412345678", "/123456780 412345678"},
        {"Routing 123456780 Checking 412345678", "/123456780 412345678"},
        {"\u666e\u901a 1234567", "1234567"},
        {"Account 412345678 (routing 123456780)", "412345678 /123456780"},
        {"Our new account number is 4123 4567 at First Bank.", "41234567?"},
        {"A/C 41234567 S/C 12 34 56", "41234567 /123456"},
        {"Sort code/account: 12-34-56 41234567", "/123456 41234567"},
        {"Bank Routing Account\nFirst Example 123456780 412345678", "/123456780 412345678"},
        {"Account Routing\n412345678 123456780", "/123456780 412345678"},
        {"Total\nAccount no\nSort code\n1976159\n£948.72\n41234567\n12 34 56", "/123456 41234567"},
        {"Routing\nAccount No.\n6034378\n$10.63\nFirst Example\n123456780\n412345678",
         "/123456780 412345678"},
        {"Routing/account: 111111112 / 41234567", "/111111112 41234567"},
        {"Bank | Account | Sort code\nExample | 41234567 | 12-34-56", "/123456 41234567"},
        {"ABA: 123456780\nAccount: 223456787", "/123456780 223456787"},
        {"Bank account 412345678, routing 412345678", "412345678"},
        {"BSB 062-000 Account 1234 5678", "/62000 12345678"},
        {"Banco Ejemplo, número de cuenta: 0123456789", "123456789?"},
        {"Banco Exemplo, conta corrente 123456-7", "1234567?"},
        {"Virement sur le compte n° 12345678901", "12345678901?"},
        {"Banca Esempio, conto corrente n. 000012345678", "12345678?"},
        {"Bankrekening 12.34.56.789", "123456789"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

static void test_a_bank_code_pairs_with_a_loosely_labelled_account([[maybe_unused]] void **state)
{
    static const AccountCase cases[] = {
        {"Account No (USD): 412345678\nRouting No (ACH only): 123456780", "412345678 /123456780"},
        {"Sort code \u2013 12-34-56\nAccount N\u00ba \u2192 41234567", "/123456 41234567"},
        {"Account no./IBAN: 412345678\nABA: 123456780", "/123456780 412345678"},
        {"Routing and account numbers: 123456780 and 412345678", "/123456780 412345678"},
        {"The routing number will be 123456780, account ID 412345678", "/123456780 412345678?"},
        {"Our account at Example is 412345678, routing 123456780", "/123456780 412345678?"},
        {"Example plc 40-34-56 41234567", "/403456 41234567"},
        {"Pay 41234567 / 40-34-56", "/403456 41234567"},
        {"BACS: 20-11-26 41234567", "/201126 41234567"},
        {"Date Invoice\n20-11-26 41234567\nPay by bank transfer", ""},
        {"In transit since Monday 20-11-26", ""},
        {"Bank account: \u20ac 1248000", ""},
        {"The routing of your order 123456789 has changed", ""},
        {"Your account manager has ticket 41234567 for the bank", ""},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

static void test_a_customers_number_is_no_certain_account([[maybe_unused]] void **state)
{
    static const AccountCase cases[] = {
        {"Account: 7654321\nPlease wire the balance today.", ""},
        {"Account: 7654321\nInvoice 7 is due.\nS/C 12-34-56, A/C 41234567", "/123456 41234567"},
        {"Ship on account 7654321.\nAnn\nWe never announce new bank details by email.", ""},
        {"Account: 7654321\nTerms: bank transfer", "7654321?"},
        {"Please send the balance of the invoice to our bank, which is the following:\n"
         "Account: 41234567",
         "41234567?"},
        {"Please pay by transfer, using the details below.\nAccount number: 41234567", "41234567?"},
        {"Bank: Pell\nAccount number: 41234567", "41234567"},
        {"Account: 41234567\nSWIFT: EXAMHKHH", "41234567"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

static void test_other_numbers_are_not_accounts([[maybe_unused]] void **state)
{
    static const AccountCase cases[] = {
        {"Account number: 41234567. Thank you for your order.", ""},
        {"Bank transfer for invoice 20270108, order 41234567, phone 0113 496 0123", ""},
        {"Bank account 124800.00", ""},
        {"Invoice\nBank\nIBAN\nBIC\n6292579", ""},
        {"Bank account: $1248000", ""},
        {"Statement of the bank account 2027-01-08", ""},
        {"https://bank.example/account?id=ab41234567&t=de7551210800", ""},
        {"We meet at 10 and then go to the bank together.", ""},
        {"", ""},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

static void test_quoted_and_recipients_accounts_are_marked([[maybe_unused]] void **state)
{
    static const AccountCase cases[] = {
        {"Paid.\n> IBAN NO83 3000 1234 567", "30001234567>"},
        {"Paid.\nOn Monday, Ann wrote:\nIBAN NO83 3000 1234 567", "30001234567>"},
        {"Paid.\nFrom: Ann\nSent: Monday\nSubject: Invoice\nNO83 3000 1234 567", "30001234567>"},
        {"From: Quernmore Tiles\nTo: Lanwick\nNO83 3000 1234 567", "30001234567"},
        {"NO83 3000 1234 567\n> NO83 3000 1234 567", "30001234567"},
        {"Wir buchen von Ihrem Konto mit der IBAN NO83 3000 1234 567 ab.", "30001234567<"},
        {"Send your payment to account 41234567 at First Bank.", "41234567?"},
        {"Customer account 41234567. Pay by bank transfer.", "41234567<?"},
    };
    check_cases(cases, G_N_ELEMENTS(cases));
}

static void test_padding_with_accounts_is_reported([[maybe_unused]] void **state)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (guint i = 0; i <= FACTS_MAX_ACCOUNTS; i++)
        g_string_append_printf(text, "Bank account %u\n", 41234500 + i);
    MessageFacts facts;
    message_facts_init(&facts);
    bank_accounts_add(&facts, bytes_from_gstring(text), 0);
    assert_int_equal(facts.account_count, FACTS_MAX_ACCOUNTS);
    assert_int_equal(facts.flags, FACT_ACCOUNTS_OMITTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_spelling_of_an_iban_has_one_id),
        cmocka_unit_test(test_wrong_checksum_needs_a_label_or_context),
        cmocka_unit_test(test_labelled_numbers_are_accounts),
        cmocka_unit_test(test_a_bank_code_pairs_with_a_loosely_labelled_account),
        cmocka_unit_test(test_a_customers_number_is_no_certain_account),
        cmocka_unit_test(test_other_numbers_are_not_accounts),
        cmocka_unit_test(test_quoted_and_recipients_accounts_are_marked),
        cmocka_unit_test(test_padding_with_accounts_is_reported),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
