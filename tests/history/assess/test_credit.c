/* Tests the history's credit on whole messages. */
#include "tests/history/assess/assess_fixture.h"

static void test_text_without_a_signature_gets_minimal_credit(void **state)
{
    static const AssessCase note = {.mail = FROM_SUPPLIER "\nOur van is outside.",
                                    .codes = "established-sender"};
    check_cases(*state, &note, 1, THRESHOLDS.suspect + 0.05, VERDICT_CLEAN);
    check_cases(*state, &note, 1, SUSPECT_SCORE, VERDICT_SUSPECT);
}

static void test_an_ordinary_note_from_freemail_gets_some_credit(void **state)
{
#define FROM_FREEMAIL "From: Eli Marsh <eli.marsh@gmail.com>\n"
#define ENQUIRY "\nWhere can I buy your tiles?"
    constexpr double MARGINAL_SCORE = 0.8;
    static const AssessCase note = {.mail = FROM_FREEMAIL ENQUIRY, .codes = "ordinary-note"};
    static const AssessCase others[] = {
        {.mail = FROM_STRANGER ENQUIRY},
        {.mail = FROM_FREEMAIL ENQUIRY, .authentication = AUTH_NONE},
        {.mail = FROM_FREEMAIL ENQUIRY " https://garden-club.example/"},
        {.mail = FROM_FREEMAIL "Reply-To: marsh77@gmail.com\n" ENQUIRY},
        {.mail = FROM_FREEMAIL "\nI could use your help with an errand."},
        {.mail = FROM_FREEMAIL PAY},
        {.mail = FROM_FREEMAIL "\nYour plan was renewed for $399."},
        {.mail = "From: Bo Lindqvist <bo.l@gmail.com>\n" ENQUIRY},
    };
    check_cases(*state, &note, 1, MARGINAL_SCORE, VERDICT_CLEAN);
    check_cases(*state, &note, 1, SUSPECT_SCORE, VERDICT_SUSPECT);
    check_cases(*state, others, G_N_ELEMENTS(others), MARGINAL_SCORE, VERDICT_SUSPECT);
    Assessment assessment;
    assess_case(*state, SITE, &note, MARGINAL_SCORE, &assessment);
    assert_true(assessment.learning_score == MARGINAL_SCORE);
}

static void test_usual_mail_gets_credit(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_SUPPLIER "\nInvoice 7 is overdue. Pay immediately, or your account will be "
                               "suspended.\nQuernmore Tiles",
         .codes = "established-sender",
         .detail = SUPPLIER},
        {.mail = FROM_SUPPLIER PAY KNOWN_IBAN, .codes = "established-sender"},
        {.mail = FROM_SUPPLIER SIGN_IN "https://billing-portal.example/",
         .codes = "established-sender"},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), HIGH_SCORE, VERDICT_CLEAN);
}

static void test_a_notice_without_links_gets_some_credit(void **state)
{
    static const AssessCase notices[] = {
        {.mail = "From: eBay <orders@ebay.com>\n\nYour payment of $20 has arrived.",
         .codes = "established-sender"},
        {.mail = "From: no-reply@harwell.example\n" SIGN_IN "use our app.",
         .codes = "established-sender"},
    };
    static const AssessCase frauds[] = {
        {.mail = "From: Eli Marsh <eli@ebay.com>\n\nA payment of $20 million awaits you.",
         .codes = "established-sender"},
        {.mail = "From: eli@harwell.example\n" SIGN_IN "reply with it."},
    };
    check_cases(*state, notices, G_N_ELEMENTS(notices), THRESHOLDS.phish, VERDICT_CLEAN);
    check_cases(*state, frauds, G_N_ELEMENTS(frauds), HIGH_SCORE, VERDICT_PHISH);
}

static void test_a_reminder_or_a_new_benign_link_gets_some_credit(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_SUPPLIER "\nPay $200 now.", .codes = "established-sender"},
        {.mail = "From: a@tolvane.example\n\nSign in to your account and pay $200.",
         .codes = "established-sender"},
        {.mail = FROM_SUPPLIER "\nWithout the $200, your account will be suspended.",
         .codes = "established-sender"},
        {.mail = FROM_SUPPLIER PAY KNOWN_IBAN "\nhttps://www.dunmore-glass.example/",
         .codes = "established-sender"},
    };
    static const AssessCase without_account = {.mail = "From: a@harwell.example\n\nPay $200 now.",
                                               .codes = "established-sender"};
    check_cases(*state, cases, G_N_ELEMENTS(cases), THRESHOLDS.phish, VERDICT_CLEAN);
    check_cases(*state, cases, G_N_ELEMENTS(cases), 0.999, VERDICT_PHISH);
    check_cases(*state, &without_account, 1, HIGH_SCORE, VERDICT_PHISH);
}

static void test_an_unauthenticated_invoice_that_pays_the_supplier_gets_some_credit(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_UNAUTHENTICATED PAY KNOWN_IBAN,
         .codes = "established-sender",
         .authentication = AUTH_NONE},
        {.mail = FROM_UNAUTHENTICATED PAY "https://oakhurst-joinery.example/7",
         .codes = "established-sender",
         .authentication = AUTH_NONE},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), THRESHOLDS.phish, VERDICT_CLEAN);
    check_cases(*state, cases, G_N_ELEMENTS(cases), 0.999, VERDICT_PHISH);
}

static void test_an_ordinary_invoice_is_not_suspect(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_STRANGER PAY NEW_IBAN, .codes = "ordinary-invoice"},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\nhttps://pay.ledger.example/i/7\nDunmore Glass",
         .codes = "ordinary-invoice",
         .authentication = AUTH_NONE},
        {.mail = "From: Eli Marsh <eli.marsh@gmail.com>\n" PAY NEW_IBAN,
         .codes = "ordinary-invoice"},
    };
    static const AssessCase phish = {.mail = FROM_STRANGER PAY NEW_IBAN};
    check_cases(*state, cases, G_N_ELEMENTS(cases), SUSPECT_SCORE, VERDICT_CLEAN);
    check_cases(*state, &phish, 1, THRESHOLDS.phish, VERDICT_PHISH);
    Assessment assessment;
    assess_case(*state, SITE, cases, SUSPECT_SCORE, &assessment);
    assert_true(assessment.learning_score == SUSPECT_SCORE);
}

static void test_an_invoice_with_another_target_stays_suspect(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_STRANGER PAY "https://pay.ledger.example/i/7"},
        {.mail = FROM_STRANGER "\nPlease donate to our cause. " NEW_IBAN},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\nhttps://docs.google.com/forms/d/1"},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\nhttps://wq-one.example/ https://wq-two.example/"},
        {.mail = FROM_STRANGER PAY NEW_IBAN
         "\nLog in at https://dunmore-glass.example/\nDunmore Glass"},
        {.mail = FROM_STRANGER PAY NEW_IBAN "\nhttp://203.0.113.9/Invoice_4471.exe"},
        {.mail = "From: a@stolen.example\n" PAY NEW_IBAN},
        {.mail = "From: a@" SITE "\n" PAY NEW_IBAN, .authentication = AUTH_NONE},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), SUSPECT_SCORE, VERDICT_SUSPECT);
}

static void test_phishing_from_a_stolen_account_gets_no_credit(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_SUPPLIER "\nQuernmore Tiles has shared a file: https://wq-notice.example/"},
        {.mail = FROM_SUPPLIER "\nThe scan: https://garden-club.example/\nhttps://" SUPPLIER "/"},
        {.mail = FROM_SUPPLIER "\nReply with your password.\nhttps://" SUPPLIER "/"},
        {.mail = FROM_SUPPLIER SIGN_IN "https://docs.google.com/forms/d/1\nQuernmore Tiles"},
        {.mail =
             FROM_SUPPLIER "\nPlease buy five gift cards and send me the codes.\nQuernmore Tiles"},
        {.mail = FROM_SUPPLIER "\nTo claim the inheritance, write to barrister77@gmail.com."},
        {.mail = FROM_SUPPLIER ATTACHMENT("text/html", "invoice.html", "<html><p>Quernmore Tiles")},
        {.mail = FROM_SUPPLIER "\nMy late client left a fortune, and I need a partner.",
         .codes = "established-sender"},
        {.mail = "From: a@stolen.example\n\nSee https://stolen.example/"},
        {.mail = FROM_STRANGER "\nSee https://dunmore-glass.example/"},
        {.mail = "From: a@pellbank.example\n\nSee https://pellbank.example/",
         .authentication = AUTH_NONE},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), HIGH_SCORE, VERDICT_PHISH);
}

static void test_a_forgery_of_an_unauthenticated_supplier_gets_no_credit(void **state)
{
    static const AssessCase cases[] = {
        {.mail = FROM_UNAUTHENTICATED PAY "\nOakhurst Joinery", .authentication = AUTH_NONE},
        {.mail = FROM_UNAUTHENTICATED "\nSee https://oakhurst-joinery.example/",
         .authentication = AUTH_NONE},
        {.mail = "From: a@pest-control.example\n" PAY KNOWN_IBAN, .authentication = AUTH_NONE},
        {.mail = FROM_UNAUTHENTICATED PAY KNOWN_IBAN, .authentication = AUTH_FAIL},
        {.mail = FROM_UNAUTHENTICATED PAY KNOWN_IBAN "\nhttps://wq-notice.example/",
         .authentication = AUTH_NONE},
        {.mail = FROM_UNAUTHENTICATED PAY KNOWN_IBAN "\nReply to joinery77@gmail.com.",
         .authentication = AUTH_NONE},
    };
    check_cases(*state, cases, G_N_ELEMENTS(cases), HIGH_SCORE, VERDICT_PHISH);
}

static void test_score_of_one_is_never_lowered(void **state)
{
    Assessment assessment;
    assess_case(*state, SITE, &(AssessCase){.mail = FROM_SUPPLIER PAY KNOWN_IBAN}, 1, &assessment);
    assert_true(assessment.score == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_without_a_signature_gets_minimal_credit),
        cmocka_unit_test(test_an_ordinary_note_from_freemail_gets_some_credit),
        cmocka_unit_test(test_usual_mail_gets_credit),
        cmocka_unit_test(test_a_notice_without_links_gets_some_credit),
        cmocka_unit_test(test_a_reminder_or_a_new_benign_link_gets_some_credit),
        cmocka_unit_test(test_an_unauthenticated_invoice_that_pays_the_supplier_gets_some_credit),
        cmocka_unit_test(test_an_ordinary_invoice_is_not_suspect),
        cmocka_unit_test(test_an_invoice_with_another_target_stays_suspect),
        cmocka_unit_test(test_phishing_from_a_stolen_account_gets_no_credit),
        cmocka_unit_test(test_a_forgery_of_an_unauthenticated_supplier_gets_no_credit),
        cmocka_unit_test(test_score_of_one_is_never_lowered),
    };
    return cmocka_run_group_tests(tests, set_up_assess_group, tear_down_assess_group);
}
