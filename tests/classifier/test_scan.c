/* Tests the default model's verdicts on messages with attachments. */
#include "classifier/scan.h"
#include "config.h"
#include "features/mime/message_parser.h"
#include "tests/classifier/default_model.h"
#include "tests/support/files.h"

#define HELPDESK_HEADERS                                                                           \
    "From: IT Service Desk <desk@wq-notice-center.com>\nSubject: Two-step verification expires "   \
    "today\n"
#define PHISH_TEXT                                                                                 \
    "Your authentication expires today. Open the attachment to keep access to your account."
#define SUPPLIER_HEADERS                                                                           \
    "From: Quernmore Tiles <accounts@quernmore-tiles.com>\nSubject: Invoice 2291 from Quernmore "  \
    "Tiles\n"
#define INVOICE_TEXT                                                                               \
    "Hello Dana,\n\nOur invoice for the March delivery is attached. It is due on 30 "              \
    "April.\n\nBest regards,\nAnn\nQuernmore Tiles"

static Verdict scan_with_attachment(const Model *model, const char *headers, const char *text,
                                    const char *name, GBytes *file)
{
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(file, nullptr), g_bytes_get_size(file));
    g_autofree char *mail = g_strdup_printf(
        "%sContent-Type: multipart/mixed; boundary=b\n\n--b\n\n%s\n--b\nContent-Type: "
        "application/octet-stream; name=%s\n"
        "Content-Transfer-Encoding: base64\n\n%s\n--b--\n",
        headers, text, name, encoded);
    g_autoptr(Scanner) scanner = scanner_new(model, nullptr);
    g_autoptr(ScanResult) result =
        scanner_scan(scanner, (const guint8 *)mail, strlen(mail), MESSAGE_SCOPE_ALL, false);
    assert_int_not_equal(result->verdict, VERDICT_UNSCANNED);
    return result->verdict;
}

static GBytes *create_pdf_with_link(const char *url)
{
    return g_string_free_to_bytes(g_string_append(
        g_string_append(g_string_new("%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 "
                                     "obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"
                                     "3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 9 "
                                     "9]/Annots[<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI("),
                        url),
        ")>>>>]>> endobj\ntrailer <</Root 1 0 R/Size 4>>\n%%EOF\n"));
}

static void test_phishing_attachment_is_flagged(void **state)
{
    static const char page[] =
        "<html><form action='https://mfa-renew.pages.dev/p'><input type=password></form>";
    g_autoptr(GBytes) html = g_bytes_new_static(page, sizeof page - 1);
    g_autoptr(GBytes) pdf = create_pdf_with_link("https://mfa-renew.pages.dev/login");
    g_autoptr(GBytes) code = read_source_file("tests/fixtures/attachments/qr.png");
    assert_int_not_equal(
        scan_with_attachment(*state, SUPPLIER_HEADERS, INVOICE_TEXT, "invoice.html", html),
        VERDICT_CLEAN);
    assert_int_not_equal(
        scan_with_attachment(*state, HELPDESK_HEADERS, PHISH_TEXT, "notice.pdf", pdf),
        VERDICT_CLEAN);
    assert_int_not_equal(
        scan_with_attachment(*state, HELPDESK_HEADERS, PHISH_TEXT, "code.png", code),
        VERDICT_CLEAN);
}

static void test_attachment_does_not_lower_body_score(void **state)
{
    static const char body[] = PHISH_TEXT " https://mfa-renew.pages.dev/login";
    GString *page = g_string_new("<html>");
    for (guint i = 0; i < 2000; i++)
        g_string_append_printf(page, "<a href=https://example.org/%u>Agenda and slides</a> ", i);
    g_autoptr(GBytes) padding = g_string_free_to_bytes(page);
    assert_int_equal(scan_with_attachment(*state, HELPDESK_HEADERS, body, "notes.html", padding),
                     VERDICT_PHISH);
}

static void test_limit_raises_verdict_but_not_score(void **state)
{
    g_autofree char *padding = g_strnfill(300000, 'x');
    g_autofree char *mail =
        g_strconcat("X-Padding: ", padding, "\n" SUPPLIER_HEADERS "\n" INVOICE_TEXT, nullptr);
    g_autoptr(Scanner) scanner = scanner_new(*state, nullptr);
    g_autoptr(ScanResult) result =
        scanner_scan(scanner, (const guint8 *)mail, strlen(mail), MESSAGE_SCOPE_ALL, false);
    assert_string_equal(g_array_index(result->reasons, Reason, 0).code, "limit");
    Thresholds strict = {.suspect = 0.6, .phish = 0.7};
    assert_int_equal(verdict_from_score(result->score, false, strict), VERDICT_CLEAN);
    assert_int_equal(verdict_from_score(result->score, result->past_limit, strict),
                     VERDICT_SUSPECT);
}

static void test_invoice_is_clean(void **state)
{
    g_autoptr(GBytes) pdf = create_pdf_with_link("https://www.quernmore-tiles.com/pay/2291");
    assert_int_equal(
        scan_with_attachment(*state, SUPPLIER_HEADERS, INVOICE_TEXT, "invoice.pdf", pdf),
        VERDICT_CLEAN);
}

static bool has_reason(const ScanResult *result, const char *code)
{
    for (guint i = 0; i < result->reasons->len; i++)
        if (g_str_equal(g_array_index(result->reasons, Reason, i).code, code))
            return true;
    return false;
}

static void test_score_stage_accepts_deferred_lookup_result(void **state)
{
    static const char mail[] = "From: ann@example.com\n\nThe agenda is at https://example.org/a\n";
    static const char other[] = "From: bob@example.net\n\nConfirm at https://login.example/b\n";
    g_autoptr(Scanner) scanner = scanner_new(*state, nullptr);
    g_autoptr(ScanResult) expected =
        scanner_scan(scanner, (const guint8 *)mail, strlen(mail), MESSAGE_SCOPE_ALL, false);
    g_autoptr(MessageFeatures) features =
        extract_features(scanner->extractor, expected->message, EXTRACT_WHOLE_AND_BODY);
    /* A scan of another message must leave `features` valid. */
    scan_result_free(
        scanner_scan(scanner, (const guint8 *)other, strlen(other), MESSAGE_SCOPE_ALL, false));

    g_autoptr(ScanResult) failed = score_message(
        *state, scanner->graph, features, &(LookupResult){.authentication = AUTH_FAIL}, true);
    g_autoptr(ScanResult) passed = score_message(
        *state, scanner->graph, features, &(LookupResult){.authentication = AUTH_PASS}, false);
    g_autoptr(ScanResult) unknown = score_message(
        *state, scanner->graph, features, &(LookupResult){.authentication = AUTH_UNKNOWN}, false);
    assert_memory_equal(&unknown->score, &expected->score, sizeof expected->score);
    assert_true(failed->score > unknown->score);
    assert_int_equal(failed->lookup.authentication, AUTH_FAIL);
    assert_int_equal(passed->lookup.authentication, AUTH_PASS);
    assert_true(has_reason(failed, "auth-fail"));
    assert_false(has_reason(unknown, "auth-fail"));
}

/* Returns the result for `mail` with `uncertain_text`, and with `document_text` unless it is empty.
 */
static ScanResult *score_with_text(const Model *model, const char *mail, const char *uncertain_text,
                                   const char *document_text)
{
    g_autoptr(Scanner) scanner = scanner_new(model, nullptr);
    g_autoptr(Message) message =
        message_read((const guint8 *)mail, strlen(mail), MESSAGE_SCOPE_ALL, nullptr);
    g_string_assign(message->uncertain_text, uncertain_text);
    if (*document_text)
        g_ptr_array_add(
            message->documents,
            g_memdup2(&(Document){.name = g_strdup("a.txt"), .text = g_string_new(document_text)},
                      sizeof(Document)));
    g_autoptr(MessageFeatures) features =
        extract_features(scanner->extractor, message, EXTRACT_WHOLE_AND_BODY);
    return score_message(model, scanner->graph, features,
                         &(LookupResult){.authentication = AUTH_UNKNOWN}, false);
}

static void test_other_text_does_not_lower_body_score(void **state)
{
    static const char mail[] = HELPDESK_HEADERS "\n" PHISH_TEXT " https://mfa-renew.example/login";
    g_autoptr(ScanResult) expected = score_with_text(*state, mail, "", "");
    g_autoptr(ScanResult) padded = score_with_text(*state, mail, INVOICE_TEXT, INVOICE_TEXT);
    assert_int_equal(expected->verdict, VERDICT_PHISH);
    assert_true(padded->score >= expected->score);
}

static void test_uncertain_text_raises_score(void **state)
{
    static const char mail[] =
        "From: desk@wq-notice.example\nSubject: Notes\n\nThanks, see you on Monday.";
    static const char text[] = "Dear user, your password expires today. Verify your account within "
                               "24 hours, or your mailbox will be suspended.";
    g_autoptr(ScanResult) plain = score_with_text(*state, mail, "", "");
    g_autoptr(ScanResult) result = score_with_text(*state, mail, text, "");
    assert_int_equal(plain->verdict, VERDICT_CLEAN);
    assert_int_not_equal(result->verdict, VERDICT_CLEAN);
    assert_non_null(strstr(g_array_index(result->reasons, Reason, 0).detail, "some mail clients"));
}

static ScanResult *scan_with_dmarc_result(const Model *model, const char *dmarc_result)
{
    g_autoptr(LocalConfig) config = local_config_new(
        &(LocalConfigSettings){.trusted_auth_ids = (const char *[]){"mx.example.com", nullptr}},
        nullptr);
    g_autoptr(Scanner) scanner = scanner_new(model, config);
    g_autofree char *mail =
        g_strconcat("Authentication-Results: mx.example.com; dmarc=", dmarc_result,
                    "\n" SUPPLIER_HEADERS "\n" INVOICE_TEXT, nullptr);
    return scanner_scan(scanner, (const guint8 *)mail, strlen(mail), MESSAGE_SCOPE_ALL, false);
}

static void test_authentication_alone_is_at_most_suspect(void **state)
{
    g_autoptr(ScanResult) unchecked = scan_with_dmarc_result(*state, "temperror");
    g_autoptr(ScanResult) failed = scan_with_dmarc_result(*state, "fail");
    double step = (failed->score - unchecked->score) / 3;
    g_autofree char *directory = create_scratch_directory();
    g_autofree char *path = g_build_filename(directory, "model", nullptr);
    /* The failure lifts the score above both thresholds, from clean and then from suspect. */
    for (int is_suspect = 0; is_suspect <= 1; is_suspect++) {
        Thresholds thresholds = {.suspect =
                                     is_suspect ? unchecked->score / 2 : unchecked->score + step,
                                 .phish = unchecked->score + 2 * step};
        assert_true(model_save_with_thresholds(*state, thresholds, "test", path, nullptr));
        g_autoptr(Model) model = model_open(path, nullptr);
        g_autoptr(ScanResult) result = scan_with_dmarc_result(model, "fail");
        assert_int_equal(result->verdict, is_suspect ? VERDICT_PHISH : VERDICT_SUSPECT);
        assert_int_equal(result->score >= thresholds.phish, is_suspect);
    }
    remove_scratch_directory(directory);
}

/* Returns whether a scan of an image with text, under the test string, reads that text. */
static bool is_image_read(Scanner *scanner, const char *headers, bool explain)
{
    g_autofree char *path = get_source_path("tests/fixtures/attachments/ocr-links.png");
    g_autofree char *image = nullptr;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &image, &size, nullptr));
    g_autofree char *encoded = g_base64_encode((const guchar *)image, size);
    g_autofree char *mail = g_strconcat(headers,
                                        "From: a@example.org\nContent-Type: image/png\n"
                                        "Content-Transfer-Encoding: base64\n\n",
                                        encoded, nullptr);
    g_autoptr(ScanResult) result =
        scanner_scan(scanner, (const guint8 *)mail, strlen(mail), MESSAGE_SCOPE_ALL, explain);
    return result->message->documents->len > 0;
}

static void test_ocr_is_skipped_only_for_conclusive_score(void **state)
{
    if (!WITH_OCR)
        skip();
    if (!WITH_QR)
        skip();
#define PHISH_SUBJECT "Subject: " SCAN_TEST_STRING "\n"
    static const char authenticated[] =
        "Authentication-Results: mx.example.com; dmarc=pass\n" PHISH_SUBJECT;
    g_autoptr(LocalConfig) config = local_config_new(
        &(LocalConfigSettings){.trusted_auth_ids = (const char *[]){"mx.example.com", nullptr}},
        nullptr);
    g_autoptr(Scanner) scanner = scanner_new(*state, config);
    assert_true(is_image_read(scanner, PHISH_SUBJECT, false));
    scanner->conclusive_score = 1;
    assert_false(is_image_read(scanner, PHISH_SUBJECT, false));
    assert_true(is_image_read(scanner, PHISH_SUBJECT, true));
    assert_true(is_image_read(scanner, "Subject: Notes\n", false));
    assert_false(is_image_read(scanner, authenticated, false));
    scanner->facts_scope = FACTS_SCOPE_RECEIVED;
    assert_false(is_image_read(scanner, PHISH_SUBJECT, false));
    assert_true(is_image_read(scanner, authenticated, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_phishing_attachment_is_flagged),
        cmocka_unit_test(test_attachment_does_not_lower_body_score),
        cmocka_unit_test(test_limit_raises_verdict_but_not_score),
        cmocka_unit_test(test_invoice_is_clean),
        cmocka_unit_test(test_ocr_is_skipped_only_for_conclusive_score),
        cmocka_unit_test(test_other_text_does_not_lower_body_score),
        cmocka_unit_test(test_uncertain_text_raises_score),
        cmocka_unit_test(test_authentication_alone_is_at_most_suspect),
        cmocka_unit_test(test_score_stage_accepts_deferred_lookup_result),
    };
    return cmocka_run_group_tests(tests, open_default_model, close_default_model);
}
