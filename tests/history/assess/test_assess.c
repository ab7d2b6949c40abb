/* Tests the history's signals on whole messages. */
#include "tests/history/assess/assess_fixture.h"

static void test_one_or_two_signs_make_a_message_suspect(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_LOOKALIKE "\nHello.", .codes = "correspondent-lookalike", .detail = SUPPLIER},
        {.mail = "From: a@pellbank.test\n\nHello.",
         .codes = "correspondent-lookalike",
         .detail = "pellbank.example"},
        {.mail = "From: Tiles Quernmore Ltd <a@dunmore-glass.example>\n" PAY,
         .codes = "known-name-new-address",
         .detail = SUPPLIER},
        {.mail = "From: a@quernmore.example\n" PAY, .codes = "correspondent-lookalike"},
        {.mail = FROM_LOOKALIKE IN_THREAD "\nThanks.",
         .codes = "correspondent-lookalike thread-hijacked"},
        {.mail = "From: a@quernmare-tyles.example\n" PAY NEW_IBAN,
         .codes = "correspondent-lookalike new-bank-account",
         .detail = SUPPLIER},
        {.mail = "From: Ann Royle <ann@qt-mail.example>\n" IN_THREAD "\nThanks.",
         .codes = "known-name-new-address"},
        {.mail = FROM_LOOKALIKE PAY NEW_IBAN, .codes = "correspondent-lookalike new-bank-account"},
        {.mail = FROM_SUPPLIER "Reply-To: ann@quernmoretiles.example\n\nHello.",
         .codes = "correspondent-lookalike-reply-to",
         .detail = SUPPLIER},
        {.mail = FROM_SUPPLIER "\nSee https://quernmore-tile.example/i",
         .codes = "correspondent-lookalike-link",
         .detail = SUPPLIER},
        {.mail = FROM_SUPPLIER "\nSee https://quernmore-tile.example/i\nAnn\nhttps://" SUPPLIER,
         .codes = "correspondent-lookalike-link"},
        {.mail = FROM_STRANGER IN_THREAD PAY "It is urgent. " NEW_IBAN, .codes = "first-contact"},
        {.mail = FROM_STRANGER "\nSee https://quernmore-tiles-pay.example/i",
         .codes = "correspondent-lookalike-link"},
        {.mail = "From: \"Royle, Ann\" <ar77@gmail.com>\n" PAY,
         .codes = "known-name-new-address",
         .detail = "a contact at " SUPPLIER},
        {.mail = "From: Cy Dace <cy.dace1@gmail.com>\n" PAY, .codes = "known-name-new-address"},
        {.mail = "From: Bo Lindqvist <office1@gmail.com>\n\nAre you at your desk? Keep this "
                 "confidential.",
         .codes = "known-name-new-address",
         .detail = "a colleague"},
        {.mail = FROM_SUPPLIER PAY NEW_IBAN,
         .codes = "new-bank-account",
         .detail = "6199, which " SUPPLIER},
        {.mail = FROM_SERVICE("Quernmore Tiles") "Reply-To: ann@" SUPPLIER "\n" PAY NEW_IBAN,
         .codes = "new-bank-account",
         .detail = SUPPLIER},
        {.mail = "From: Quernmore Tiles Ltd <a@dunmore-glass.example>\n" PAY NEW_IBAN,
         .codes = "known-name-new-address new-bank-account",
         .detail = "the firm at " SUPPLIER},
        {.mail = FROM_SUPPLIER PAY KNOWN_IBAN " or " NEW_IBAN, .codes = "new-bank-account"},
        {.mail =
             FROM_SUPPLIER "\nTotal\nSort code\nAcc. No.\nGB514445230\n13,995.94\n086488\n68806222",
         .codes = "new-bank-account"},
        {.mail = FROM_SUPPLIER "\nTotal\nA/C\nSort code\nGB514445230\n13,995.94\n68806222\n086488",
         .codes = "new-bank-account"},
        {.mail = FROM_SUPPLIER PAY "\n> " NEW_IBAN, .codes = "new-bank-account"},
        {.mail = FROM_SUPPLIER PAY "Use account 41234567 at First Bank.",
         .codes = "new-bank-account"},
        {.mail = FROM_SUPPLIER "\nOur bank has issued a new account number 41234567.\n" KNOWN_IBAN,
         .codes = "new-bank-account"},
        {.mail = FROM_SUPPLIER "\nRouting 123456780, account 412345678",
         .codes = "new-bank-account"},
        {.mail = FROM_SUPPLIER ATTACHMENT("application/rtf", "invoice.rtf",
                                          "{\\rtf1 Invoice 7 for the tiles. " NEW_IBAN "}"),
         .codes = "new-bank-account",
         .detail = "an attachment"},
        {.mail =
             "From: a@harwell.example\n\nOur bank details have changed. Pay invoices to " NEW_IBAN,
         .codes = "new-bank-account"},
        {.mail = FROM_SUPPLIER "\nHello.",
         .codes = "auth-missing",
         .detail = SUPPLIER,
         .authentication = AUTH_NONE},
        {.mail = FROM_SUPPLIER "List-Post: <mailto:a@lists.example>\n" PAY,
         .codes = "auth-missing",
         .authentication = AUTH_FAIL},
        {.mail = FROM_SUPPLIER "Reply-To: ar77@gmail.com\n\nHello.",
         .codes = "new-reply-to",
         .detail = "ar77@gmail.com"},
        {.mail = FROM_SUPPLIER SIGN_IN "https://wq-notice.example/",
         .codes = "new-suspicious-link"},
        {.mail = FROM_STRANGER SIGN_IN "https://wq-notice.example/",
         .codes = "first-contact",
         .detail = "credentials"},
        {.mail = FROM_STRANGER SIGNED_REQUEST, .codes = "first-contact", .detail = "credentials"},
        {.mail = FROM_STRANGER "\nBitte sofort \u00fcberweisen. " NEW_IBAN,
         .codes = "first-contact"},
        {.mail = FROM_STRANGER "Reply-To: em77@gmail.com\n" PAY NEW_IBAN,
         .codes = "first-contact",
         .detail = "another address"},
        {.mail = FROM_STRANGER PAY "It is urgent, and must be paid today. " NEW_IBAN,
         .codes = "first-contact",
         .detail = "urgently"},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), LOW_SCORE, VERDICT_SUSPECT);
}

static void test_a_topic_counts_beside_an_account_a_link_or_a_name(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_STRANGER "\nThe acquisition is confidential. " NEW_IBAN,
         .codes = "first-contact",
         .detail = "in confidence"},
        {.mail = FROM_STRANGER "\nThe sum has to reach us by noon. " NEW_IBAN,
         .codes = "first-contact",
         .detail = "urgently"},
        {.mail = FROM_STRANGER "\nDas bisherige Konto wurde aufgel\u00f6st. " NEW_IBAN,
         .codes = "first-contact",
         .detail = "changed account"},
        {.mail = FROM_STRANGER "\nThe mark lapses in 48 hours unless $900 is paid. " NEW_IBAN,
         .codes = "first-contact",
         .detail = "urgently"},
        {.mail = FROM_STRANGER PAY "Our bank details are new to your records. " NEW_IBAN,
         .codes = "first-contact"},
        {.mail = FROM_STRANGER "\nEnrol your authenticator: https://wq-notice.example/",
         .codes = "first-contact"},
        {.mail = FROM_SUPPLIER "\nThe viewer asks for a username. https://wq-notice.example/",
         .codes = "new-suspicious-link"},
        {.mail = "From: Ann Royle <ar77@gmail.com>\n\nWhat is still unpaid on your side?",
         .codes = "known-name-new-address"},
        {.mail = "From: Bo Lindqvist <bo.l@gmail.com>\n\nI could use your help with an errand.",
         .codes = "known-name-new-address"},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), LOW_SCORE, VERDICT_SUSPECT);
}

static void test_an_account_is_new_after_invoices_without_one(void **state)
{
    static const AssessCase fraud = {.mail = "From: a@tolvane.example\n" PAY NEW_IBAN,
                                     .codes = "new-bank-account"};
    static const AssessCase ham[] = {
        {.mail = "From: a@harwell.example\n" PAY NEW_IBAN},
        {.mail = "From: a@tolvane.example\n" PAY "Account number: 40021977"},
    };
    check_cases(*state, &fraud, 1, LOW_SCORE, VERDICT_SUSPECT);
    check_cases(*state, ham, G_N_ELEMENTS(ham), LOW_SCORE, VERDICT_CLEAN);
}

static void test_a_strangers_request_for_a_password_is_a_sign(void **state)
{
    static const AssessCase frauds[] = {
        {.mail = FROM_STRANGER "\nRespond with your user name and password.",
         .codes = "first-contact"},
        {.mail = "From: Dunmore Glass <info@dunmore-glass.example>\n\nUse your network login: "
                 "https://www.oakbooks.example/\nDunmore Glass Ltd",
         .codes = "first-contact"},
        {.mail = FROM_STRANGER "\nTell me the one-time code from your phone.",
         .codes = "first-contact"},
    };
    static const AssessCase ham[] = {
        {.mail = FROM_STRANGER "\nCould you send me the password of the archive?"},
        {.mail = FROM_STRANGER "\nSend me your product code."},
        {.mail = FROM_STRANGER "\nNever send us your password."},
        {.mail = FROM_STRANGER "\nEnter your six-digit code in the app."},
        {.mail = FROM_STRANGER IN_THREAD "\nLog in to book: https://dunmore-glass.example/login"},
    };
    check_cases(*state, frauds, G_N_ELEMENTS(frauds), LOW_SCORE, VERDICT_SUSPECT);
    check_cases(*state, ham, G_N_ELEMENTS(ham), LOW_SCORE, VERDICT_CLEAN);
}

static void test_a_first_payment_needs_a_second_sign(void **state)
{
#define SIGNED_INVOICE PAY NEW_IBAN "\nDunmore Glass Ltd"
    static const AssessCase frauds[] = {
        {.mail = FROM_STRANGER "\nTransfer $9,000 today. " NEW_IBAN, .codes = "first-contact"},
        {.mail = FROM_STRANGER "\nIt says net 30. Pay it immediately." SIGNED_INVOICE,
         .codes = "first-contact"},
        {.mail = FROM_STRANGER "\nDo not call the director about it." SIGNED_INVOICE,
         .codes = "first-contact"},
    };
    static const AssessCase ham[] = {
        {.mail = FROM_STRANGER "\nFor the urgent call-out, net 30." SIGNED_INVOICE},
        {.mail = FROM_STRANGER "\nConfidential. Due within 14 days." SIGNED_INVOICE},
        {.mail = FROM_STRANGER "\nIt is due immediately upon receipt." SIGNED_INVOICE},
        {.mail = FROM_STRANGER "\nIt is for the new windows, details follow." SIGNED_INVOICE},
        {.mail = FROM_STRANGER "\nAs previously agreed, we add bank details." SIGNED_INVOICE},
        {.mail = FROM_STRANGER "\nPayments made today are not shown." SIGNED_INVOICE},
        {.mail = FROM_STRANGER "\nWith any questions, call us right away." SIGNED_INVOICE},
        {.mail = FROM_STRANGER "Reply-To: ar@bookkeeper.example\n" SIGNED_INVOICE},
    };
    check_cases(*state, frauds, G_N_ELEMENTS(frauds), LOW_SCORE, VERDICT_SUSPECT);
    check_cases(*state, ham, G_N_ELEMENTS(ham), LOW_SCORE, VERDICT_CLEAN);
}

static void test_a_threat_beside_a_new_link_is_a_sign_unless_it_concerns_money(void **state)
{
#define THREAT "\nYour account will be suspended. See https://wq-notice.example/\n"
    static const AssessCase fraud = {.mail = FROM_SUPPLIER THREAT, .codes = "new-suspicious-link"};
    static const AssessCase reminder = {.mail = FROM_SUPPLIER THREAT "You owe us $200."};
    check_cases(*state, &fraud, 1, LOW_SCORE, VERDICT_SUSPECT);
    check_cases(*state, &reminder, 1, LOW_SCORE, VERDICT_CLEAN);
}

static void test_a_correspondents_signature_is_a_second_sign(void **state)
{
    static const AssessCase cases[] = {
        {.mail = "From: Eli Marsh <eli@hurwall.example>\n\nHi,\nA word?\nEli Marsh\nHarwell Ltd",
         .codes = "correspondent-lookalike",
         .detail = "harwell.example"},
        {.mail = "From: a@quernmare-tyles.example\n\nHi,\nA word?\nQuernmore Tiles",
         .codes = "correspondent-lookalike",
         .detail = SUPPLIER},
        {.mail =
             FROM_STRANGER "Reply-To: a@quernmore.example\n\nHi,\nA word?\nEli | Quernmore Tiles",
         .codes = "correspondent-lookalike-reply-to"},
        {.mail = "From: Ann Royle <ann@qt-mail.example>\n\nHi,\nAnn\nSales\nQuernmore Tiles Ltd",
         .codes = "known-name-new-address"},
        {.mail = "From: Bo Lindqvist <bo.l@gmail.com>\n\nHi,\nSend me the files.\nBo, Lanwick Ltd",
         .codes = "known-name-new-address"},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\nEli Marsh\nQuernmore Tiles Ltd",
         .codes = "known-name-new-address new-bank-account",
         .detail = "signed with the name of the firm at " SUPPLIER},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), LOW_SCORE, VERDICT_SUSPECT);
}

static void test_a_new_phishing_url_needs_no_wording(void **state)
{
#define PHISHING_URL "http://wq-notice.example/wp-content/x/index.php?id=93185891"
    static const AssessCase fraud = {.mail = FROM_SUPPLIER "\nOur prices: " PHISHING_URL,
                                     .codes = "new-suspicious-link",
                                     .detail = "resembles phishing"};
    static const AssessCase ham[] = {
        {.mail = FROM_SUPPLIER "\nOur prices: https://garden-club.example/"},
        {.mail = FROM_SUPPLIER IN_THREAD "\nOur prices: " PHISHING_URL},
        {.mail = FROM_SUPPLIER "\nOur invoice: " PHISHING_URL},
        {.mail = FROM_SUPPLIER "\nThe camera: http://203.0.113.9/cgi-bin/view.php"},
        {.mail = FROM_STRANGER "\nOur prices: " PHISHING_URL},
    };
    check_cases(*state, &fraud, 1, LOW_SCORE, VERDICT_SUSPECT);
    check_cases(*state, ham, G_N_ELEMENTS(ham), LOW_SCORE, VERDICT_CLEAN);
}

static void test_failed_authentication_is_one_sign(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_SUPPLIER PAY NEW_IBAN,
         .codes = "new-bank-account auth-missing",
         .authentication = AUTH_FAIL},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), THRESHOLDS.suspect, VERDICT_SUSPECT);
}

static void test_three_signs_make_a_message_phish(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_LOOKALIKE IN_THREAD PAY NEW_IBAN,
         .codes = "correspondent-lookalike thread-hijacked new-bank-account"},
        {.mail = FROM_SUPPLIER "Reply-To: ar77@gmail.com\n" PAY NEW_IBAN,
         .codes = "new-bank-account auth-missing new-reply-to",
         .authentication = AUTH_FAIL},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), LOW_SCORE, VERDICT_PHISH);
}

static void test_ordinary_mail_stays_clean(void **state)
{
    static const AssessCase cases[] = {
        {.mail = "From: Bo Lindqvist via Plank <team@plank.example>\nReply-To: bo@" SITE "\n"
                 "\nBo has shared the payroll calendar: https://plank.example/d/1"},
        {.mail = FROM_SUPPLIER PAY KNOWN_IBAN},
        {.mail = FROM_SUPPLIER PAY "Sort code 12-34-56, account 98765432"},
        {.mail = FROM_SUPPLIER "\nAccount number: 7654321\nTotal: 20.00\n" KNOWN_IBAN},
        {.mail = FROM_SUPPLIER "\nWe sent the refund to IBAN NO83 3000 1234 567."},
        {.mail = FROM_SUPPLIER "\nThat is not ours.\n> " NEW_IBAN},
        {.mail = FROM_SUPPLIER "Reply-To: ar@factoring.example\n" PAY},
        {.mail = FROM_SUPPLIER "Reply-To: help@desk." SUPPLIER "\n" PAY},
        {.mail = FROM_SUPPLIER "List-Unsubscribe: <mailto:a@lists.example>\n\nOur shop is at "
                               "https://quernmore-tiles.test/"},
        {.mail = FROM_SUPPLIER "List-Post: <mailto:a@lists.example>\n\nHello.",
         .authentication = AUTH_FAIL},
        {.mail = "From: Eli Marsh <eli@" SUPPLIER ">\n" IN_THREAD PAY KNOWN_IBAN},
        {.mail = "From: a@harwell.example\n" PAY NEW_IBAN},
        {.mail = FROM_STRANGER PAY NEW_IBAN},
        {.mail = FROM_STRANGER "\nAnbei die Rechnung. Zahlbar sofort. " NEW_IBAN},
        {.mail = FROM_STRANGER "\nDer Rechnungsbetrag ist sofort f\u00e4llig. " NEW_IBAN},
        {.mail = "From: no-reply@dunmore-glass.example\n" SIGNED_REQUEST},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\n\nThis email is confidential."},
        {.mail =
             FROM_STRANGER PAY "Please add us as a new supplier with our bank details. " NEW_IBAN},
        {.mail = FROM_STRANGER "\nPlease find the invoice for the work done today. " NEW_IBAN},
        {.mail = FROM_STRANGER PAY "As we are new to you, please add our bank details. " NEW_IBAN},
        {.mail = FROM_STRANGER "\nHere is the invoice for confidential waste disposal. " NEW_IBAN},
        {.mail =
             FROM_STRANGER "\nPlease pay the invoice, and we will deliver in 24 hours. " NEW_IBAN},
        {.mail = FROM_STRANGER PAY "Our bank has not changed. " NEW_IBAN},
        {.mail = FROM_STRANGER "\nLog in for the new offers: https://offers.example/\nUnsubscribe"},
        {.mail = FROM_SUPPLIER "\nYour username works at https://billing-portal.example/"},
        {.mail = FROM_STRANGER IN_THREAD "\nWe will deliver.\nFrom: Ann\nSubject: Reminder" PAY
                                         "It is urgent. " KNOWN_IBAN},
        {.mail = FROM_STRANGER IN_THREAD "\nWe will deliver the order on Monday."},
        {.mail = FROM_STRANGER "\nLog in to your account to view the invoice: "
                               "https://invoices.example/7\nDunmore Glass Ltd"},
        {.mail =
             "From: Ann Royle <ann@dunmore-glass.example>\n" PAY NEW_IBAN "\nDunmore Glass Ltd"},
        {.mail = "From: Eli Marsh <eli@harwill.example>\n" PAY NEW_IBAN "\nHarwill Roofing"},
        {.mail = "From: Bo Lindqvist <bo.l@gmail.com>\n\nI am ill, and will stay at home."},
        {.mail = "From: Cy Dace <cy.dace@gmail.com>\n" PAY},
        {.mail = "From: a@quernmare-tyles.example\n" PAY NEW_IBAN "\nQuernmare Tyles"},
        {.mail = "From: Ann Royle <ar77@gmail.com>\n" IN_THREAD "\nThanks."},
        {.mail = "From: Di Vale <di@dunmore-labs.example>\n" PAY "\nDunmore Labs"},
        {.mail = "From: Bo Lindqvist <no-reply@sharepointonline.com>\n\nSign in to view the file."},
        {.mail = "From: \"Bo Lindqvist (Tracker)\" <bot@lanwick.tracker.example>\n\nLooks good: "
                 "https://lanwick.tracker.example/7"},
        {.mail = "From: Quernmore Tiles <bills@quernmore-tiles.invoices.example>\n" PAY KNOWN_IBAN},
        {.mail =
             FROM_SERVICE("Dunmore Glass") "Reply-To: eli@dunmore-glass.example\n" PAY NEW_IBAN},
        {.mail = FROM_SERVICE("Quernmore Tiles") "Reply-To: ann@" SUPPLIER "\n" PAY KNOWN_IBAN},
        {.mail = "From: Bo Lindqvist <no-reply@tasks.example>\n\nPlease approve the invoice."},
        {.mail = "From: a@pellbank.example\nReply-To: a@quernmore.example\n" PAY},
        {.mail = FROM_SUPPLIER PAY "\nVAT BE489940463\nTotal 20.074,54 EUR\n" KNOWN_IBAN},
        {.mail = "From: a@pellbank.example\nReply-To: a@desk.example\n" PAY NEW_IBAN},
        {.mail =
             FROM_STRANGER PAY NEW_IBAN "\n\nIf you received this in error, tell us immediately."},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\n> We need the glass urgently."},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\nShipper:\nQuernmore Tiles Ltd"},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\nEli Marsh\nDunmore Glass\nQuernmore Tiles Ltd"},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\nEli Marsh\nLanwick Ltd"},
        {.mail = FROM_STRANGER IN_THREAD PAY "\nOn Monday, Ann wrote:\nAnn\nQuernmore Tiles Ltd"},
        {.mail = "From: Ann Royle <ar77@gmail.com>\n\nHi,\nSee you soon.\nAnn\nQuernmore Tiles"},
        {.mail = "From: a@pest-control.example\n" PAY "It is urgent. " KNOWN_IBAN,
         .authentication = AUTH_NONE},
        {.mail = "Subject: No sender\n\nHello."},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), LOW_SCORE, VERDICT_CLEAN);
}

static void test_joining_a_thread_does_not_excuse_suspicious_headers(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_STRANGER "Reply-To: eli.marsh@gmail.com\n" IN_THREAD PAY,
         .codes = "first-contact"},
        {.mail = FROM_STRANGER IN_THREAD PAY,
         .codes = "first-contact",
         .authentication = AUTH_FAIL},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), LOW_SCORE, VERDICT_SUSPECT);
}

static void test_a_strangers_link_to_a_sign_in_page_asks_for_credentials(void **state)
{
#define VOICEMAIL "\nA voicemail is waiting. Log on to listen: "
#define SIGN_IN_PAGE "https://dunmore-glass.example/login\n\nEli Marsh\nDunmore Glass Ltd"
    static const AssessCase fraud = {.mail = FROM_STRANGER VOICEMAIL SIGN_IN_PAGE,
                                     .codes = "first-contact"};
    static const AssessCase ham[] = {
        {.mail = FROM_STRANGER "\nYour shop rejects my username.\nhttps://dunmore-glass.example/\n"
                               "Dunmore Glass Ltd"},
        {.mail = FROM_STRANGER "\nThe username fails at https://" SITE
                               "/login\nhttps://dunmore-glass.example/\nDunmore Glass Ltd"},
        {.mail = FROM_STRANGER
         "\nOn usernames: https://dunmore-glass.example/blogintro\nDunmore Glass Ltd"},
        {.mail = FROM_STRANGER "\nHello.\n\nEli Marsh\nCustomer login: " SIGN_IN_PAGE},
        {.mail = FROM_STRANGER "\nOur invoice is ready. Log on to see it: " SIGN_IN_PAGE},
        {.mail = "From: no-reply@dunmore-glass.example\n" VOICEMAIL SIGN_IN_PAGE},
    };
    check_cases(*state, &fraud, 1, LOW_SCORE, VERDICT_SUSPECT);
    check_cases(*state, ham, G_N_ELEMENTS(ham), LOW_SCORE, VERDICT_CLEAN);
}

static void test_another_domains_history_does_not_apply(void **state)
{
    Assessment assessment;
    assess_case(*state, "other.example",
                &(AssessCase){.mail = FROM_LOOKALIKE IN_THREAD PAY NEW_IBAN}, LOW_SCORE,
                &assessment);
    assert_int_equal(assessment.reason_count, 0);
    assert_true(assessment.score == LOW_SCORE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_or_two_signs_make_a_message_suspect),
        cmocka_unit_test(test_a_topic_counts_beside_an_account_a_link_or_a_name),
        cmocka_unit_test(test_an_account_is_new_after_invoices_without_one),
        cmocka_unit_test(test_a_strangers_request_for_a_password_is_a_sign),
        cmocka_unit_test(test_a_first_payment_needs_a_second_sign),
        cmocka_unit_test(test_a_threat_beside_a_new_link_is_a_sign_unless_it_concerns_money),
        cmocka_unit_test(test_a_correspondents_signature_is_a_second_sign),
        cmocka_unit_test(test_a_new_phishing_url_needs_no_wording),
        cmocka_unit_test(test_failed_authentication_is_one_sign),
        cmocka_unit_test(test_three_signs_make_a_message_phish),
        cmocka_unit_test(test_ordinary_mail_stays_clean),
        cmocka_unit_test(test_joining_a_thread_does_not_excuse_suspicious_headers),
        cmocka_unit_test(test_a_strangers_link_to_a_sign_in_page_asks_for_credentials),
        cmocka_unit_test(test_another_domains_history_does_not_apply),
    };
    return cmocka_run_group_tests(tests, set_up_assess_group, tear_down_assess_group);
}
