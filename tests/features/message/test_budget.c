/* Tests that a phishing link is found after padding, and that an exceeded limit is reported. */
#include "tests/support/message_case.h"

#include "config.h"
#include "features/message/budget.h"
#include "features/mime/message_parser.h"

#include <zlib.h>

#define PHISH_LINK "<a href=https://lure.example/>Pay</a>"
#define TOO_MANY_LINKS "the message has too many links"
#define TOO_COMPLEX "the message is too complex to read in full"
#define LAST_PART NEXT HTML PHISH_LINK END

/*
 * A message of `head`, `count` copies of `unit`, and `tail`. Each "#" in `unit` is replaced by the
 * index of the copy.
 */
typedef struct {
    const char *head;
    const char *unit;
    size_t count;
    const char *tail;
    const char *expected_limit;
} PaddingCase;

static void assert_link_and_limit(GString *mail, const char *expected_host,
                                  const char *expected_limit)
{
    g_autoptr(Message) message = case_parse_message(bytes_from_gstring(mail));
    bool found = !expected_host;
    for (guint i = 0; expected_host && i < message->links->len; i++)
        found |= strcmp(((Link *)message->links->pdata[i])->url->host, expected_host) == 0;
    assert_string_equal(message->exceeded_limit ? message->exceeded_limit : "", expected_limit);
    if (!found)
        fail_msg("expected a link to host %s in message: %.200s", expected_host, mail->str);
}

static GString *append_padding(GString *mail, const PaddingCase *row)
{
    g_string_append(mail, row->head);
    g_auto(GStrv) fragments = g_strsplit(row->unit, "#", -1);
    for (size_t i = 0; i < row->count; i++) {
        g_string_append(mail, fragments[0]);
        for (char **fragment = fragments + 1; *fragment; fragment++)
            g_string_append_printf(mail, "%zu%s", i, *fragment);
    }
    return g_string_append(mail, row->tail);
}

static void assert_padding_case(const PaddingCase *row, const char *expected_host)
{
    g_autoptr(GString) mail = g_string_new(nullptr);
    assert_link_and_limit(append_padding(mail, row), expected_host, row->expected_limit);
}

static void test_link_is_found_after_padding([[maybe_unused]] void **state)
{
#define LINE "QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVphYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ejAxMjM0\n"
    static const PaddingCase rows[] = {
        {MULTIPART("mixed") "Content-Type: video/mp4\nContent-Transfer-Encoding: base64\n\n", LINE,
         750000, LAST_PART, ""},
        {"Content-Type: text/csv\n\n", LINE, 60000, "https://lure.example/", ""},
        {MULTIPART("mixed") "Content-Type: text/csv\n\n", "www.h#.example\n", LIMIT_LINKS + 1,
         LAST_PART, ""},
        {"Content-Type: text/calendar\n\nATTACH;ENCODING=BASE64:", " " LINE, 60000,
         "URL:https://lure.example/", ""},
        {HTML, "<!-- padding -->", 100000, PHISH_LINK, ""},
        {HTML "<a href=https://", "padding.", 20000, "@lure.example/>x</a>", ""},
        {HTML, "<a href=https://a.example/#>x</a>", 3000, PHISH_LINK, ""},
        {HTML, "<a href=data:text/html,x>", LIMIT_EMBEDDED_FILES + 1, PHISH_LINK,
         "pages embed too many files"},
        {HTML, "<div>", 3000, PHISH_LINK, ""},
        {HTML, "<svg><style>", 100000, PHISH_LINK, "HTML elements are nested too deeply"},
        {MULTIPART("mixed"), PLAIN "x" NEXT, 1000, LAST_PART, ""},
        {MULTIPART("mixed"), NEXT, 100000, LAST_PART, "the message has too many parts"},
        {HTML "<!--", LINE, LIMIT_TEXT_BYTES / 76, "-->" PHISH_LINK,
         "the message has too much text"},
        {MULTIPART("mixed") HTML "<!--", LINE, LIMIT_TEXT_BYTES / 76, LAST_PART,
         "the message has too much text"},
        {HTML, "<a href=https://a.example/#>x</a>", LIMIT_LINKS + 1, PHISH_LINK, TOO_MANY_LINKS},
        {HTML, "<p>&aaaaaa", 2000000, PHISH_LINK, TOO_COMPLEX},
        {PLAIN, "www.a.nosuch ", 1000000, "https://lure.example/", TOO_COMPLEX},
        {"", "a:\n", 1000000, HTML PHISH_LINK, "the headers are too large"},
        {HTML, "<div>", LIMIT_OPEN_ELEMENTS + 1, PHISH_LINK, "HTML elements are nested too deeply"},
        {HTML "<style>", ".a#{color:red}", LIMIT_STYLE_RULES + 1, "</style>" PHISH_LINK,
         "a style sheet has too many rules"},
        {"", "X-Padding: " LINE, LIMIT_HEADER_BYTES / 76, HTML PHISH_LINK,
         "the headers are too large"},
        {"From: ", "a:", 20000, "\n" HTML PHISH_LINK, "address groups are nested too deeply"},
        {"Reply-To: ", "a#@example.com,", 1000, "\n" HTML PHISH_LINK,
         "a sender's address is too long"},
        {"Content-Type: message/rfc822\n\nFrom: ", "a:", 20000, "\n" HTML PHISH_LINK, ""},
        {"", "Content-Type: message/rfc822\n\n", LIMIT_NESTING, HTML PHISH_LINK, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_padding_case(&rows[i], "lure.example");
}

static void test_nesting_stops_at_limit([[maybe_unused]] void **state)
{
    static const PaddingCase rows[] = {
        {"", "Content-Type: message/rfc822\n\n", LIMIT_NESTING + 1, HTML PHISH_LINK,
         "parts are nested too deeply"},
        {"", "Content-Type: multipart/mixed; boundary=b#\n\n--b#\n", 2000, HTML PHISH_LINK,
         "parts are nested too deeply"},
        {"",
         "Content-Type: multipart/mixed; boundary=b#\nContent-Type: multipart/related; "
         "boundary=b#\n\n--b#\n",
         40, HTML PHISH_LINK, "the message has too many parts"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_padding_case(&rows[i], nullptr);
}

/* Appends `count` copies of a PNG whose header declares a width and height of `side` pixels. */
static void append_padding_images(GString *mail, guint32 side, guint count)
{
    g_autoptr(GString) image = bytes_append(g_string_new(nullptr), case_get_file("qr.png"));
    const guint32 size[] = {GUINT32_TO_BE(side), GUINT32_TO_BE(side)};
    memcpy(image->str + 16, size, sizeof size);
    for (guint i = 0; i < count; i++) {
        case_append_file(mail, "image/png", "a.png", bytes_from_gstring(image));
        g_string_append(mail, NEXT);
    }
}

static void test_qr_code_is_found_when_images_exceed_budget([[maybe_unused]] void **state)
{
    static const struct {
        guint32 side;
        guint count_before;
        guint count_after;
        const char *file;
    } rows[] = {
        {60000, 1, 0, "qr.png"},      {3000, 100, 100, "qr.png"},   {3000, 100, 100, "qr.pdf"},
        {500, 499, 0, "qr-page.png"}, {500, 0, 499, "qr-page.png"},
    };
    if (!WITH_QR)
        skip();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (!WITH_PDF && g_str_has_suffix(rows[i].file, ".pdf"))
            continue;
        g_autoptr(GString) mail = g_string_new(MULTIPART("mixed"));
        append_padding_images(mail, rows[i].side, rows[i].count_before);
        case_append_file(mail, "application/octet-stream", "code", case_get_file(rows[i].file));
        append_padding_images(g_string_append(mail, NEXT), rows[i].side, rows[i].count_after);
        assert_link_and_limit(mail, "qr.example", "");
    }
}

static void test_too_many_undecoded_images_set_limit([[maybe_unused]] void **state)
{
    if (!WITH_QR)
        skip();
    g_autoptr(GString) undecoded = g_string_new(MULTIPART("mixed"));
    append_padding_images(undecoded, 500, LIMIT_QUEUED_FILES + 1);
    assert_link_and_limit(undecoded, nullptr,
                          "the message has too many PDFs or images to read in full");
    g_autoptr(GString) complete = g_string_new(MULTIPART("mixed"));
    append_padding_images(complete, 50, LIMIT_QUEUED_FILES + 1);
    assert_link_and_limit(complete, nullptr, "");
}

static GString *repeat_text(const char *prefix, const char *unit, size_t count)
{
    GString *text = g_string_new(prefix);
    for (size_t i = 0; i < count; i++)
        g_string_append(text, unit);
    return text;
}

static GString *deflate_text(const GString *text)
{
    uLongf size = compressBound(text->len);
    GString *compressed = g_string_set_size(g_string_new(nullptr), size);
    assert_int_equal(compress2((Bytef *)compressed->str, &size, (Bytef *)text->str, text->len, 1),
                     Z_OK);
    return g_string_truncate(compressed, size);
}

static void test_link_is_found_among_many_large_pdfs([[maybe_unused]] void **state)
{
    if (!WITH_PDF)
        skip();
    g_autoptr(GString) content = repeat_text("", "BT (Minutes) Tj ET\n", 13000);
    g_autoptr(GString) compressed = deflate_text(content);
    g_autoptr(GString) pdf = g_string_new("%PDF-1.5\n");
    for (guint i = 0; i < 4; i++) {
        g_string_append(pdf, "9 0 obj<</Filter/FlateDecode>>stream\n");
        g_string_append(bytes_append(pdf, bytes_from_gstring(compressed)), "\nendstream\n");
    }
    g_autoptr(GString) mail = g_string_new(MULTIPART("mixed"));
    for (guint i = 0; i <= 200; i++) {
        case_append_file(mail, "application/pdf", "a.pdf",
                         i == 100 ? case_get_file("link.pdf") : bytes_from_gstring(pdf));
        g_string_append(mail, NEXT);
    }
    assert_link_and_limit(mail, "pdf.example", "");
}

static void test_attachments_do_not_use_body_budget([[maybe_unused]] void **state)
{
#define ATTACHED_PAGE "Content-Type: text/html; name=a.html\n\n"
    static const PaddingCase rows[] = {
        {ATTACHED_PAGE, "<a href=//h#.example>x</a>", LIMIT_LINKS + OVERFLOW_LINKS, "",
         TOO_MANY_LINKS},
        {ATTACHED_PAGE, "<p>&aaaaaa", 2000000, "", TOO_COMPLEX},
        {"", "Content-Type: a/b\n\nmore bytes than an empty part has" NEXT,
         2 * (LIMIT_PARTS + OVERFLOW_PARTS), "", "the message has too many parts"},
        {"Content-Type: a/b\n\n", "-\n", 18000000, "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) mail = g_string_new(MULTIPART("mixed"));
        g_string_append(append_padding(mail, &rows[i]), NEXT
                        "Content-Type: multipart/alternative; boundary=c\n\n--c\n" HTML PHISH_LINK
                        "\n--c--" END);
        g_autoptr(Message) message = case_parse_message(bytes_from_gstring(mail));
        assert_string_equal(message->exceeded_limit ? message->exceeded_limit : "",
                            rows[i].expected_limit);
        assert_int_equal(message->body_link_count, 1);
        assert_string_equal(((Link *)message->links->pdata[0])->url->host, "lure.example");
        assert_int_equal(message->body_text_length, strlen("Pay"));
    }
}

static void test_text_is_bounded_after_normalisation([[maybe_unused]] void **state)
{
    /* U+FDFA has the longest NFKC form. */
    g_autoptr(GString) expanding = repeat_text(PLAIN "first ", "\xef\xb7\xba", 2000000);
    g_autoptr(Message) truncated =
        case_parse_message(bytes_from_gstring(g_string_append(expanding, " last")));
    assert_in_range(truncated->text->len, BUDGET_SCORED_TEXT_BYTES, 3 * BUDGET_SCORED_TEXT_BYTES);
    assert_true(g_str_has_prefix(truncated->text->str, "first "));
    assert_true(g_str_has_suffix(truncated->text->str, " last"));

    g_autoptr(GString) blank = repeat_text(PLAIN "first", "\n \n", BUDGET_SCORED_TEXT_BYTES);
    g_autoptr(GString) words = repeat_text("middle ", "word ", BUDGET_SCORED_TEXT_BYTES);
    g_autoptr(Message) padded =
        case_parse_message(bytes_from_gstring(g_string_append(blank, words->str)));
    assert_non_null(strstr(padded->text->str, "middle"));
    assert_null(padded->exceeded_limit);
}

static void test_punctuation_and_symbols_do_not_use_text_budget([[maybe_unused]] void **state)
{
    static const char *const units[] = {"...", "-=*", "\xe2\x94\x80"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autoptr(GString) head = repeat_text(PLAIN, units[i], BUDGET_SCORED_TEXT_BYTES / 2);
        g_autoptr(GString) mail =
            repeat_text(g_string_append(head, " middle ")->str, units[i], OVERFLOW_TEXT_BYTES);
        g_autoptr(Message) message = case_parse_message(bytes_from_gstring(mail));
        assert_non_null(strstr(message->text->str, "middle"));
    }
}

static void assert_file_limit(const char *name, const GString *file, const char *expected_limit)
{
    g_autoptr(GString) mail = g_string_new(nullptr);
    case_append_file(mail, "application/octet-stream", name, bytes_from_gstring(file));
    assert_link_and_limit(mail, nullptr, expected_limit);
}

static void test_small_pdf_that_exhausts_budget_sets_limit([[maybe_unused]] void **state)
{
    if (!WITH_PDF)
        skip();
    g_autoptr(GString) strings = repeat_text("", "(h)", 1000000);
    g_autoptr(GString) compressed = deflate_text(strings);
    g_autoptr(GString) pdf =
        g_string_new("%PDF-1.5\n9 0 obj<</Filter/FlateDecode/First 0>>stream\n");
    g_string_append(bytes_append(pdf, bytes_from_gstring(compressed)), "\nendstream\n");
    assert_file_limit("a.pdf", pdf, "a PDF is too complex to read in full");
}

static void test_only_zip_bomb_sets_inflation_limit([[maybe_unused]] void **state)
{
    if (!WITH_ARCHIVES)
        skip();
    g_autoptr(GString) report = bytes_append(g_string_new(nullptr), case_get_file("report.zip"));
    assert_file_limit("a.zip", report, "");
    g_autoptr(GString) bomb = bytes_append(g_string_new(nullptr), case_get_file("bomb.zip"));
    assert_file_limit("a.zip", bomb, BUDGET_INFLATION_LIMIT_TEXT);
}

static void test_7z_header_size_is_checked_before_inflation([[maybe_unused]] void **state)
{
    /* A start header, and an encoded header whose unpacked size is at SIZE_OFFSET. */
    static const char archive[] = "7z\xbc\xaf\x27\x1c\0\4"
                                  "\0\0\0\0"
                                  "\0\0\0\0\0\0\0\0"
                                  "\x1e\0\0\0\0\0\0\0"
                                  "\0\0\0\0"
                                  "\x17\6\0\1\x09\0\0\7\x0b\1\0\1\x23\3\1\1\5\x5d\0\0\1\0\x0c"
                                  "\xf0\0\0\0\0\0\0";
    constexpr size_t SIZE_OFFSET = 56;
    if (!WITH_ARCHIVES)
        skip();
    g_autoptr(GString) file = g_string_new_len(archive, sizeof archive - 1);
    for (guint32 excess = 0; excess < 2; excess++) {
        guint32 size = GUINT32_TO_LE(LIMIT_ARCHIVE_HEADER_BYTES + excess);
        memcpy(file->str + SIZE_OFFSET, &size, sizeof size);
        assert_file_limit("a.7z", file, excess ? "an archive has too many members" : "");
    }
}

static void test_long_tar_headers_count_as_inflated_output([[maybe_unused]] void **state)
{
    if (!WITH_ARCHIVES)
        skip();
    /* The archive has 20 members, each with a name of 1,000,000 bytes. */
    g_autoptr(GString) mail = g_string_new(nullptr);
    case_append_file(mail, "application/x-bzip2", "a.tar.bz2", case_get_file("long-names.tar.bz2"));
    g_autoptr(Message) message = case_parse_message(bytes_from_gstring(mail));
    assert_int_equal(message->attachments->len, 1 + 2 * BUDGET_ARCHIVE_BYTES / 1000000);
}

static void test_host_over_dns_length_limit_is_rejected([[maybe_unused]] void **state)
{
    g_autoptr(GString) marks = repeat_text("a", "\xcc\x81\xcc\x96", 200);
    assert_null(host_canonicalise(marks->str, marks->len));
    g_autoptr(GString) invisible = repeat_text("lure.example", "\xe2\x80\x8b", 5000);
    g_autofree char *host = host_canonicalise(invisible->str, invisible->len);
    assert_string_equal(host, "lure.example");
}

static void test_scope_selects_parsers([[maybe_unused]] void **state)
{
    static const char mail[] = "Subject: Due\n" MULTIPART("mixed") ATTACHED_PAGE
        "<a href=//a.example>x</a>" NEXT HTML PHISH_LINK
        "<iframe src='data:text/html,<a href=//b.example>y</a>'></iframe>" END;
    static const guint expected[][2] = {[MESSAGE_SCOPE_ALL] = {3, 1},
                                        [MESSAGE_SCOPE_BODY] = {1, 1},
                                        [MESSAGE_SCOPE_HEADERS] = {0, 0}};
    for (MessageScope scope = 0; scope < G_N_ELEMENTS(expected); scope++) {
        g_autoptr(Message) message =
            message_read((const guint8 *)mail, strlen(mail), scope, nullptr);
        assert_string_equal(message->subject, "Due");
        assert_int_equal(message->links->len, expected[scope][0]);
        assert_int_equal(message->attachments->len, expected[scope][1]);
    }
}

/* Parses a PDF whose objects follow `copy_count` compressed streams of `size` spaces. */
static void assert_pdf_inflation_limit(const char *entries, size_t size, guint copy_count,
                                       const char *expected_limit)
{
    g_autoptr(GString) spaces = repeat_text("", " ", size);
    g_autoptr(GString) compressed = deflate_text(spaces);
    g_autoptr(GString) pdf = g_string_new("%PDF-1.5\n");
    for (guint i = 0; i < copy_count; i++) {
        g_string_append_printf(pdf, "9 0 obj<</Filter/FlateDecode%s>>stream\n", entries);
        g_string_append(bytes_append(pdf, bytes_from_gstring(compressed)), "\nendstream\n");
    }
    g_autoptr(GString) mail = g_string_new(nullptr);
    case_append_file(mail, "application/pdf", "a.pdf",
                     bytes_from_gstring(bytes_append(pdf, case_get_file("packed.pdf"))));
    assert_link_and_limit(mail, "pdf.example", expected_limit);
}

static void test_pdf_link_is_found_after_large_compressed_streams([[maybe_unused]] void **state)
{
    if (!WITH_PDF)
        skip();
    assert_pdf_inflation_limit("", LIMIT_MIB, 100, "");
    assert_pdf_inflation_limit("/First 0", LIMIT_STREAM_BYTES + 1, 1, BUDGET_INFLATION_LIMIT_TEXT);
    assert_pdf_inflation_limit("/First 0", LIMIT_MIB, 60, BUDGET_INFLATION_LIMIT_TEXT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_link_is_found_after_padding),
        cmocka_unit_test(test_nesting_stops_at_limit),
        cmocka_unit_test(test_qr_code_is_found_when_images_exceed_budget),
        cmocka_unit_test(test_link_is_found_among_many_large_pdfs),
        cmocka_unit_test(test_attachments_do_not_use_body_budget),
        cmocka_unit_test(test_text_is_bounded_after_normalisation),
        cmocka_unit_test(test_too_many_undecoded_images_set_limit),
        cmocka_unit_test(test_punctuation_and_symbols_do_not_use_text_budget),
        cmocka_unit_test(test_small_pdf_that_exhausts_budget_sets_limit),
        cmocka_unit_test(test_only_zip_bomb_sets_inflation_limit),
        cmocka_unit_test(test_7z_header_size_is_checked_before_inflation),
        cmocka_unit_test(test_long_tar_headers_count_as_inflated_output),
        cmocka_unit_test(test_host_over_dns_length_limit_is_rejected),
        cmocka_unit_test(test_scope_selects_parsers),
        cmocka_unit_test(test_pdf_link_is_found_after_large_compressed_streams),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
